//! A text project through shards, workers, audits, diffs and views.

use super::{mutare, project, run, scripted, verdicts};
use crate::support::{MUTARE, Ran, Scratch, copy_folder};
use crate::tools;

const TEST: &str = ". ./limit.sh\nresult [ \"$limit\" = 1 ]";

fn three_lines(settings: &str) -> Scratch {
    let scratch = scripted(TEST, settings);
    scratch.write("project/limit.sh", "limit=1\nspare=2 # mutare:ignore\nother=3\n");
    scratch
}

#[test]
fn one_shard_and_four_give_the_same_bytes_though_the_output_holds_timings() {
    let scratch = three_lines("");
    run(&scratch).exits(0);
    for shard in 1..=4 {
        copy_folder(&scratch.path("project"), &scratch.path(&format!("copy{shard}")));
        scratch.mutare(&format!("run copy{shard} --shard {shard}/4 --store shards")).exits(0);
    }
    scratch.reduce("shards --out merged").exits(0);
    scratch.assert_same_report("mutare.out", "merged");
}

#[test]
fn a_worker_and_an_audit_run_a_text_plan_whatever_marks_the_folder() {
    for marker in ["no-marker", "Cargo.toml", "mix.exs", "../Cargo.toml"] {
        let scratch = scripted(TEST, "");
        std::fs::remove_file(scratch.path("project/mutare.toml")).unwrap();
        scratch.write(&format!("project/{marker}"), "[workspace]\n");
        let flags = ["--file", "limit.sh", "--test-command", "sh test.sh"];
        mutare(&scratch, &[&["plan", "project", "--store", "store"], &flags[..]].concat()).exits(0);
        let work = ["work", "project", "--store", "store", "--fresh"];
        mutare(&scratch, &[&work, &flags[2..]].concat()).exits(0).says("running `sh test.sh`");
        scratch.reduce("store").exits(0);
        assert_eq!(verdicts(&scratch), "killed killed", "{marker}");
        let audit = ["audit", "mutare.out/report.cbor", "project", "--by-edit"];
        mutare(&scratch, &[&audit, &flags[2..]].concat()).exits(0).prints("identical");
    }
}

#[test]
fn a_worker_runs_the_baseline_itself() {
    let scratch = scripted(&format!("[ -z \"$RED\" ] || result false\n{TEST}"), "");
    scratch.mutare("plan project --store store").exits(0);
    let mut work = scratch.command(MUTARE, "work project --store store");
    Ran::from(work.env("RED", "1").output().unwrap()).exits(3).says("1 failed");
}

#[test]
fn since_measures_changed_lines_and_a_new_file_that_no_test_loads_has_no_coverage() {
    let scratch = three_lines("");
    scratch
        .write("project/mutare.toml", "files = ['limit.sh', 'new/']\ntest_command = 'sh test.sh'");
    let git =
        "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
    let mut commit = scratch.command("sh", "-c");
    assert!(commit.arg(git).current_dir(scratch.path("project")).status().unwrap().success());
    scratch.write("project/new/idle.sh", "idle=yes\n");
    scratch.mutare("run project --since HEAD").exits(0);
    assert_eq!(verdicts(&scratch), "no_coverage");
    scratch.write("project/limit.sh", "limit=1 \nspare=2 # mutare:ignore\nother=3\n");
    scratch.mutare("run project --since HEAD").exits(0);
    assert_eq!(verdicts(&scratch), "killed killed no_coverage");
}

#[test]
fn the_policy_applies_every_view_is_written_and_coverage_is_not_applicable() {
    let scratch = three_lines("inline_skips = true\nexclude_operators = ['integer']");
    scratch.write("project/docs/readme", "");
    let formats = "html,stryker,sarif,junit,lcov,cobertura,markdown,github";
    let ran = scratch.mutare(&format!("run project/docs --format {formats}")).exits(0);
    assert_eq!(verdicts(&scratch), "killed excluded survived");
    assert!(!ran.stdout.contains("100"), "{}", ran.stdout);
    ran.prints("not applicable");
    let id = scratch.report("mutare.out")["mutants"][0]["id"].as_str().unwrap().to_owned();
    scratch.mutare(&format!("show {id}")).exits(0).prints("1 failed in");
}

#[test]
fn crlf_and_a_byte_order_mark_change_no_verdict() {
    let Some(_) = tools::find("python3") else { return };
    let test = "import cart, unittest\nclass T(unittest.TestCase):\n    def test(self): assert cart.total() == 1";
    let source = "\u{feff}BASE = 1\r\ndef total(base=BASE):\r\n    kept = base\r\n    def bind(): nonlocal kept\r\n    return kept\r\n";
    let scratch = project(&[("cart.py", source), ("test_cart.py", test)]);
    let command = "python3 -m unittest 2>&1 | sed 's/$/\\r/'";
    mutare(&scratch, &["run", "project", "--file", "cart.py", "--test-command", command]).exits(0);
    assert_eq!(verdicts(&scratch), "killed killed unviable killed");
}
