//! Commands and files that cannot be measured as they are.

use std::process::{Command, Stdio};

use super::{mutare, run, scripted, verdicts};
use crate::support::{MUTARE, Ran, Scratch, wait_until};

const TEST: &str = ". ./limit.sh\nresult [ \"$limit\" = 1 ]";

/// With the line deleted the test fails, and with the limit raised it does this.
fn when_raised(action: &str, settings: &str) -> Scratch {
    scripted(&format!(". ./limit.sh\n[ \"$limit\" != 2 ] || {{ {action}; }}\n{TEST}"), settings)
}

#[test]
fn a_baseline_that_does_not_pass_stops_the_run_with_its_cause() {
    for (flag, command, code, message) in [
        ("--test-command", "no-such-runner", 2, "the test command cannot be run"),
        ("--build-command", "no-such-compiler", 2, "no-such-compiler"),
        ("--build-command", "echo no luck; false", 3, "does not build:\nno luck"),
        ("--test-command", "echo 1 failed in 0s; false", 3, "tests fail:\n1 failed"),
        ("--test-command", "echo 1 failed in 0s", 3, "tests fail"),
        ("--test-command", "echo all is well", 3, "`result_pattern` or `trust_exit_code`"),
        ("--test-command", "echo 'Ran 0 tests in 0s'; echo OK", 3, "does not show that tests ran"),
        ("--test-command", "echo 1 passed in 0s; false", 3, "exited with 1"),
        ("--test-command", "yes", 3, "printed more than 512 MiB"),
        ("--test-command", " ", 2, "the test command is empty"),
        ("--file", "*.py", 2, "`*.py` matches no source file"),
        ("--features", "fast", 2, "put it in the test command"),
    ] {
        let scratch = scripted(TEST, "");
        mutare(&scratch, &["run", "project", flag, command]).exits(code).says(message);
        assert!(!scratch.path("mutare.out/report.json").exists());
    }
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    for (settings, message) in [
        ("result_pattern = '('", "`result_pattern` is not valid"),
        ("result_pattern = 'x*'", "matches an empty line"),
        ("result_pattern = '(?<fails>1)'", "has a group `fails`"),
        ("junit = 'a.xml'\ntrust_exit_code = true", "only one of"),
        ("junit = '../a.xml'", "inside the project"),
        ("link = ['/usr']", "inside the project"),
        ("link = ['absent']", "`link` names absent"),
    ] {
        run(&scripted(TEST, settings)).exits(2).says(message);
    }
    let scratch = scripted(TEST, "");
    scratch.write("project/mutare.toml", "");
    mutare(&scratch, &["run", "project", "--test-command", "true"]).exits(2).says("--file");
    mutare(&scratch, &["run", "project", "--build-command", "true"])
        .exits(2)
        .says("--test-command");
    mutare(&scratch, &["run", "project", "--file", "limit.sh"]).exits(2).says("--test-command");
}

#[test]
fn files_that_are_not_source_and_strings_that_never_close_are_named() {
    let scratch = scripted(TEST, "");
    scratch.write("project/mutare.toml", "");
    scratch.write("project/src/image.py", b"x = 1\0");
    scratch.write("project/src/latin.py", b"caf\xe9 = 1\n");
    scratch.write("project/src/open.py", "a = '''1\nb = 2\n");
    let listed = scratch.mutare("list project --file src").exits(0).prints("src/open.py:2:5");
    listed
        .says("image.py is not UTF-8")
        .says("latin.py is not UTF-8")
        .says("open.py:1: the syntax is not understood");
}

#[test]
fn a_test_that_never_ends_or_never_stops_printing_kills() {
    for action in ["sleep 1000", "yes 1 passed in 0s"] {
        let scratch = when_raised(action, "[budgets]\nmin_seconds = 2\ntime_factor = 1");
        run(&scratch).exits(0);
        assert_eq!(verdicts(&scratch), "killed killed");
    }
}

#[test]
fn a_result_is_found_before_much_other_output() {
    let scratch = when_raised("echo 1 failed in 0s; seq 50000; exit 1", "");
    run(&scratch).exits(0);
    assert_eq!(verdicts(&scratch), "killed killed");
}

#[test]
fn what_proves_nothing_is_unmeasured() {
    for action in ["echo gone; exit 1", "exit 0", "echo no tests ran in 0s; exit 5", "kill -9 $$"] {
        let scratch = when_raised(action, "");
        run(&scratch).exits(4).says("limit.sh:1:7 is unmeasured");
        assert_eq!(verdicts(&scratch), "killed unmeasured", "{action}");
    }
}

#[test]
fn a_build_that_the_machine_stops_is_no_verdict_on_the_edit() {
    let hog = "x=$(head -c 400000000 /dev/zero | tr '\\0' x); sleep 1000";
    let killed = "echo 'cc: fatal error: Killed signal terminated program cc1'; exit 1";
    for (action, code, verdict) in [
        ("echo 'a.c:1:2: error: kill(pid, SIGKILL)'; exit 1", 0, "unviable"),
        (killed, 4, "unmeasured"),
        (hog, 0, "unviable"),
        (&format!("touch \"$SICK\"; {hog}"), 4, "unmeasured"),
    ] {
        let scratch = scripted(TEST, "build_command = 'sh build.sh'\n[budgets]\nmemory_mib = 16");
        // A machine that has fallen sick fails the next build too.
        let once_more = "if rm \"$SICK\"; then exit 1; fi";
        let build = format!("{once_more}\n. ./limit.sh\n[ \"$limit\" != 2 ] || {{ {action}; }}");
        scratch.allow_writes();
        scratch.write("project/build.sh", build);
        let mut command = scratch.command(MUTARE, "run project --jobs 1");
        Ran::from(command.env("SICK", scratch.path("sick")).output().unwrap()).exits(code);
        assert_eq!(verdicts(&scratch), format!("killed {verdict}"), "{action}");
    }
}

#[test]
fn a_whole_path_names_one_file_and_not_its_namesakes() {
    let scratch = scripted(TEST, "");
    scratch.write("project/sub/limit.sh", "limit=1\n");
    let path = scratch.path("project/limit.sh").canonicalize().unwrap();
    let listed = mutare(&scratch, &["list", "project", "--file", path.to_str().unwrap()]).exits(0);
    assert!(!listed.prints("limit.sh:1:7").stdout.contains("sub/"));
}

#[test]
fn a_trusted_exit_code_kills_but_not_for_a_build_error_or_a_missing_program() {
    for (action, code, verdict) in [
        ("exit 1", 0, "killed"),
        ("kill -SEGV $$", 0, "killed"),
        ("echo 'a.c:1:2: error: no'; exit 2", 0, "unviable"),
        ("exit 127", 4, "unmeasured"),
    ] {
        let scratch = when_raised(action, "trust_exit_code = true");
        run(&scratch).exits(code);
        assert_eq!(verdicts(&scratch), format!("killed {verdict}"), "{action}");
    }
}

#[test]
fn a_failure_that_may_be_a_syntax_error_is_no_kill() {
    // The first test stands for one that fails only if the file does not parse.
    let test = "p=0; grep -qx 'limit = [0-9]' limit.conf && p=1\n\
                grep -q 1 limit.conf && echo 2 passed in 0s || { echo 1 failed, $p passed in 0s; exit 1; }";
    let scratch = scripted(test, "");
    scratch.write("project/limit.conf", "limit = 1\n");
    scratch.write("project/mutare.toml", "files = ['*.conf']\ntest_command = 'sh test.sh'");
    run(&scratch).exits(4).says("give a build command that fails on a syntax error");
    assert_eq!(verdicts(&scratch), "unmeasured killed");
}

#[test]
fn an_interrupted_run_leaves_the_project_alone_and_its_mutant_out_of_the_next() {
    let scratch = when_raised("[ -z \"$HUNG\" ] || { touch \"$HUNG\"; sleep 1000; }", "");
    scratch.allow_writes();
    let (before, hung) = (scratch.files("project"), scratch.path("hung"));
    let mut command = scratch.command(MUTARE, "run project --jobs 1");
    let child = command.env("HUNG", &hung).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the test hangs", || hung.exists());
    let kill = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(scratch.files("project"), before);
    run(&scratch).exits(0);
    assert_eq!(verdicts(&scratch), "killed killed");
}
