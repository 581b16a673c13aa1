//! No run sees what an earlier mutant left, or anything but the sandbox's copy.

use std::os::unix::fs::symlink;

use super::{mutare, project, run, scripted, verdicts};
use crate::support::{MUTARE, Ran, Scratch};
use crate::tools;

/// Four edits of the same size, of which only those of `a` and `c` matter.
const LIMITS: &str = "a=1; b=1; c=1; d=1; {\n:; }\n";
const CHECK: &str = r#"result [ "$a$c" = 11 ]"#;
const EXPECTED: &str = "killed survived killed survived";

#[test]
fn a_cache_outside_the_sandbox_that_is_keyed_on_size_and_whole_seconds_is_never_stale() {
    let test = format!(
        "kept=$CACHE/$(stat -c %s-%Y limit.sh)\n[ -e $kept ] || cp limit.sh $kept\n. $kept\n{CHECK}"
    );
    let scratch = scripted(&test, "");
    scratch.write("project/limit.sh", LIMITS);
    with_a_cache(&scratch).exits(0);
    assert_eq!(verdicts(&scratch), EXPECTED);
    // Moved along with the fixed date, the times of two edits could fall in one second.
    let is_moved =
        |key: &&std::path::PathBuf| key.file_name().unwrap().to_string_lossy().contains("-20338");
    assert_eq!(scratch.files("kept").keys().find(is_moved), None);
}

#[test]
fn a_build_outside_the_sandbox_is_done_again_when_the_mutant_is_taken_out() {
    let build = "build_command = '[ $(stat -c %Y limit.sh) -le $(stat -c %Y $CACHE/built || echo 0) ] \
                 || { sh -n limit.sh && cp limit.sh $CACHE/built; }'";
    let scratch = scripted(&format!(". $CACHE/built\n{CHECK}"), build);
    scratch.write("project/limit.sh", LIMITS);
    with_a_cache(&scratch).exits(0);
    assert_eq!(verdicts(&scratch), EXPECTED);
}

fn with_a_cache(scratch: &Scratch) -> Ran {
    scratch.allow_writes();
    scratch.write("kept/log", "");
    let mut command = scratch.command(MUTARE, "run project --jobs 1");
    command.env("CACHE", scratch.path("kept")).output().unwrap().into()
}

#[test]
fn each_mutant_is_built_once_on_the_unmutated_build_whatever_tests_do_to_it() {
    let build = "build_command = 'sh -n limit.sh && cat limit.sh >>built && echo >>$CACHE/log'";
    let test =
        format!("[ $(wc -l <built) -le 4 ] || exit 9\n. ./built\nrm -r built test.sh\n{CHECK}");
    let scratch = scripted(&test, build);
    scratch.write("project/limit.sh", LIMITS);
    with_a_cache(&scratch).exits(0);
    assert_eq!(verdicts(&scratch), EXPECTED);
    assert_eq!(
        scratch.read("kept/log").len(),
        2 + 4,
        "the unedited one is built again after the nonsense fails"
    );
}

#[test]
fn compiled_python_is_never_stale() {
    let Some(_) = tools::find("python3") else { return };
    let test = "import limits, unittest\nclass T(unittest.TestCase):\n    def test(self): assert limits.ALL[::2] == (1, 1)";
    let scratch =
        project(&[("limits.py", "if ALL := (1, 1, 1, 1): pass\n"), ("test_limits.py", test)]);
    let commands =
        ["--build-command", "python3 -m compileall -q .", "--test-command", "python3 -m unittest"];
    mutare(&scratch, &[&["run", "project", "-j1", "--file", "limits.py"], &commands[..]].concat())
        .exits(0);
    assert_eq!(verdicts(&scratch), EXPECTED);
}

#[test]
fn tests_that_import_the_users_tree_stop_the_run() {
    let Some(_) = tools::find("python3") else { return };
    let scratch = Scratch::of("text_python");
    let command = format!(
        "PYTHONPATH={} python3 -m unittest discover -s tests",
        scratch.path("project/src").display()
    );
    let ran = mutare(&scratch, &["run", "project", "--test-command", &command]);
    ran.exits(3).says("every mutant would survive").says("editable install");
    let commands = ["--test-command", &command, "--build-command", "python3 -m compileall -q src"];
    let ran = mutare(&scratch, &[&["plan", "project", "--store", "store"], &commands[..]].concat());
    ran.says("they test another copy");
}

#[test]
fn a_file_that_no_test_loads_is_named_and_has_no_coverage() {
    let scratch = scripted(". ./limit.sh\nresult [ \"$limit\" = 1 ]", "");
    scratch.write("project/idle.sh", "idle=yes\n");
    scratch.write(
        "project/mutare.toml",
        "files = ['limit.sh', 'idle.sh']\ntest_command = 'sh test.sh'",
    );
    run(&scratch).exits(0).says("the tests pass with idle.sh broken");
    assert_eq!(verdicts(&scratch), "no_coverage killed killed");
}

#[test]
fn a_file_that_no_test_loads_is_named_once_by_all_jobs_together() {
    let scratch = scripted("sleep 0.2\n. ./limit.sh\nresult [ \"$limit\" = 1 ]", "");
    // Of so many files, both jobs come to some.
    for number in 0..8 {
        scratch.write(&format!("project/unused{number}.sh"), LIMITS);
    }
    scratch.write(
        "project/mutare.toml",
        "files = ['limit.sh', 'unused*.sh']\ntest_command = 'sh test.sh'",
    );
    let ran = mutare(&scratch, &["run", "project", "--jobs", "2"]).exits(0);
    assert_eq!(ran.stderr.matches("the tests pass with unused").count(), 8, "{}", ran.stderr);
}

#[test]
fn installed_dependencies_are_linked_and_a_workspaces_packages_are_the_copys() {
    let test = "mkdir -p node_modules/.cache && touch node_modules/.cache/new\n\
                . node_modules/dep/x && . .venv/x && . vendor/x && . node_modules/@own/all/limit.sh\n\
                result [ \"$limit$found\" = 1xxx ]";
    let scratch = scripted(test, "link = ['vendor']");
    for folder in ["node_modules/dep", "node_modules/.cache", ".venv", "vendor"] {
        scratch.write(&format!("project/{folder}/x"), "found=x$found");
    }
    scratch.write("project/.venv/pyvenv.cfg", "");
    for folder in ["project/node_modules/@own", "project/.venv/include"] {
        std::fs::create_dir(scratch.path(folder)).unwrap();
    }
    symlink("../..", scratch.path("project/node_modules/@own/all")).unwrap();
    run(&scratch).exits(0);
    assert_eq!(verdicts(&scratch), "killed killed");
    scratch.mutare("audit mutare.out/report.cbor project --fresh").exits(0).prints("identical");
}

#[test]
fn a_command_that_cannot_run_beside_itself_runs_alone() {
    let test = format!(
        "mkdir $CACHE/port || result false\nsleep 0.2\nrmdir $CACHE/port\n. ./limit.sh\n{CHECK}"
    );
    let scratch = scripted(&test, "");
    scratch.write("project/limit.sh", LIMITS);
    scratch.allow_writes();
    scratch.write("kept/log", "");
    let mut command = scratch.command(MUTARE, "run project --jobs 2");
    Ran::from(command.env("CACHE", scratch.path("kept")).output().unwrap()).exits(0);
    assert_eq!(verdicts(&scratch), EXPECTED);
}
