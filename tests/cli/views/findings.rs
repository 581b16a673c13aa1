//! From a finding to its test, and on to the next run.

use serde_json::{Value, json};

use crate::support::Scratch;

const LIBRARY: &str = "pub fn fee(cents: u32) -> u32 {
    if cents >= 5_000 { 0 } else { 495 }
}
pub fn label(n: u32) -> (u32, bool) {
    (n, true)
}
pub fn refund(cents: u32) -> u32 {
    if cents == 0 {
        return 7;
    }
    cents
}
pub mod other;
#[test] fn fees() { assert_eq!([fee(10), fee(9_000)], [495, 0]); }
#[test] fn everything() { fee(1); assert_eq!((label(2).0, refund(3), other::two()), (2, 3, 2)); }
";

fn project() -> Scratch {
    let scratch = Scratch::of_library(LIBRARY);
    scratch.write("project/src/other.rs", "pub fn two() -> u8 { 2 }\n");
    scratch
}

fn shown(scratch: &Scratch, place: &str, replacement: &str) -> Value {
    let all: Vec<Value> =
        serde_json::from_str(&scratch.mutare(&format!("show {place} --json")).exits(0).stdout)
            .unwrap();
    all.into_iter().find(|it| it["replacement"] == replacement).unwrap()
}

#[test]
fn each_survivor_says_which_test_is_missing_in_the_same_words_however_the_run_was_made() {
    let scratch = project().reusing();
    let views = "--format html,markdown,sarif,github";
    let ran = scratch.mutare(&format!("run project {views}")).exits(0);
    ran.prints("no input tells it from the original")
        .prints("nearest tests: src/lib.rs: fees, src/lib.rs: everything");
    let why = |place, replacement| shown(&scratch, place, replacement)["explanation"].clone();
    assert_eq!(why("src/lib.rs:2", ">"), "same_values");
    assert_eq!(why("lib.rs:5:9", "false"), "unnoticed");
    assert_eq!(why("project/src/lib.rs:9", "8"), "unreached");
    let guard = shown(&scratch, "src/lib.rs:8", "false");
    assert_eq!(guard["nearest_tests"], json!(["src/lib.rs: everything"]));
    assert_eq!(guard["same_finding"].as_array().unwrap().len(), 4, "{guard}");
    scratch
        .mutare("show src/lib.rs:5")
        .exits(0)
        .prints("why: the value changed and no test noticed")
        .prints("give its id and a note to `mutare equivalent`");
    assert_eq!(shown(&scratch, "refund", "false"), shown(&scratch, "lib.rs:7-9", "false"));
    scratch.mutare("show fee").exits(0).prints("`495` -> `496`: killed\n");
    scratch.mutare("show src/lib.rs:3").exits(2).says("no mutant at src/lib.rs:3");

    for shard in ["2/2", "1/2"] {
        scratch.mutare(&format!("run project --fresh --shard {shard} --store store")).exits(0);
    }
    scratch.reduce(&format!("store --source project --out split {views}")).exits(0);
    scratch
        .mutare(&format!("run project --store other --out reused {views}"))
        .exits(0)
        .says("reused ");
    for name in ["findings.json", "report.html", "report.md", "report.sarif", "report.github.txt"] {
        let [serial, split, reused] =
            ["mutare.out", "split", "reused"].map(|it| scratch.read(&format!("{it}/{name}")));
        assert!(serial == split && serial == reused, "{name}");
    }
}

#[test]
fn a_narrowed_run_and_a_retry_keep_the_full_report_and_its_page() {
    let scratch = project();
    scratch.mutare("status").exits(2).says("no run has come to its mutants");
    scratch.mutare("run project --format html,markdown").exits(0);
    scratch.mutare("status").exits(0).prints(": complete");
    let (page, survivor) =
        (scratch.read("mutare.out/report.html"), shown(&scratch, "src/lib.rs:2", ">"));
    let (id, other) = (survivor["id"].as_str().unwrap(), shown(&scratch, "other.rs:1", "3"));
    let retry = format!("--mutant {}", other["id"].as_str().unwrap());
    for narrowing in ["--file src/other.rs", &retry, "--only-survivors", "--file src/o*.rs --fresh"]
    {
        scratch.mutare(&format!("run project {narrowing}")).exits(0);
        scratch.mutare(&format!("show {id}")).exits(0).says("last-full").prints("no input tells");
        assert!(
            scratch.read("mutare.out/report.html") == page
                && !scratch.path("mutare.out/report.md").exists()
        );
        assert!(scratch.path("mutare.out/last-full/report.md").exists());
    }
    scratch.mutare("status").exits(0).prints(": complete, 3 of 3");
    scratch.mutare("run project").exits(0);
    assert!(
        !scratch.path("mutare.out/report.html").exists()
            && !scratch.path("mutare.out/last-full/report.cbor").exists()
    );
}

#[test]
fn a_retry_says_what_a_new_test_has_done_to_each_finding() {
    let scratch = project();
    scratch.mutare("run project").exits(0);
    scratch.write(
        "project/tests/new.rs",
        "#[test] fn it() { assert_eq!((subject::fee(5_000), subject::refund(0)), (0, 7)) }",
    );
    (scratch.mutare("run project --only-survivors").exits(0))
        .prints("Tests now kill 7 of the 8 that they let through")
        .prints("  refund at src/lib.rs:8: 5 of 5\n")
        .prints("  fee at src/lib.rs:2: 2 of 2\n");
}

#[test]
fn one_command_records_a_survivor_as_equivalent_and_compare_can_accept_just_that() {
    let scratch = project();
    let settings = "\u{feff}# mine\r\n[budgets]\r\nmin_seconds = 9";
    scratch.write("project/mutare.toml", settings);
    scratch.mutare("run project --out old").exits(0);
    let record = |mutant: &str| -> crate::support::Ran {
        let mut command =
            scratch.command(crate::support::MUTARE, &format!("equivalent --out old {mutant}"));
        command.arg("It's \"never\" read.\n[[exclusions]]").output().unwrap().into()
    };
    record("src/lib.rs:2").exits(2).says("names several survivors");
    record("other.rs:1").exits(2).says("names no mutant that survived");
    record("src/lib.rs:5 src/lib.rs:2").exits(2).says("names several survivors");
    assert_eq!(scratch.read("project/mutare.toml"), settings.as_bytes());
    record("src/lib.rs:5 lib.rs:5").exits(0).says("now excludes").says("is unchanged");
    assert!(scratch.read("project/mutare.toml").starts_with(settings.as_bytes()));

    scratch.mutare("run project").exits(0);
    let exclusions = &scratch.report("mutare.out")["exclusions"];
    assert_eq!(
        (&exclusions[0]["note"], &exclusions[1]),
        (&json!("It's \"never\" read.\n[[exclusions]]"), &Value::Null)
    );
    scratch.mutare("compare old mutare.out").exits(1);
    scratch.mutare("compare old mutare.out --accept-exclusions").exits(0);
    scratch.write("project/mutare.toml", "exclusions = []");
    record("src/lib.rs:5").exits(2).says("has its `exclusions` in brackets");
}
