//! Any language, through its own commands.

mod bad_input;
mod caches;
mod pipeline;
mod policy;
mod runners;

use crate::support::{MUTARE, Ran, Scratch, table};
use crate::tools;

/// A project of these files.
fn project(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::empty();
    files.iter().for_each(|(path, text)| scratch.write(&format!("project/{path}"), text));
    scratch
}

/// A shell script that sets `limit`, and settings with a test command that may call `result`.
fn scripted(test: &str, settings: &str) -> Scratch {
    let result = r#"result() { if "$@"; then echo "1 passed in 0.$$s"; else echo "1 failed in 0.$$s"; exit 1; fi; }"#;
    project(&[
        ("limit.sh", "limit=1\n"),
        ("test.sh", &format!("{result}\n{test}\n")),
        ("mutare.toml", &format!("files = ['limit.sh']\ntest_command = 'sh test.sh'\n{settings}")),
    ])
}

/// Runs mutare with words that may hold spaces, and demands that the project is left as it was.
#[track_caller]
fn mutare(scratch: &Scratch, words: &[&str]) -> Ran {
    let before = scratch.files("project");
    let ran = scratch.command(MUTARE, "").args(words).output().unwrap().into();
    assert!(scratch.files("project") == before, "the project was written to");
    ran
}

fn run(scratch: &Scratch) -> Ran {
    mutare(scratch, &["run", "project"])
}

/// In the order of the source, in which a line's deletion comes first.
fn verdicts(scratch: &Scratch) -> String {
    let report = scratch.report("mutare.out");
    let verdicts =
        report["mutants"].as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap());
    verdicts.collect::<Vec<_>>().join(" ")
}

fn every_verdict_of(fixture: &str, tool: &str) {
    let Some(_) = tools::find(tool) else { return };
    let scratch = Scratch::of(fixture);
    let ran = run(&scratch).exits(0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    insta::assert_snapshot!(fixture, table(&scratch.report("mutare.out")));
}

#[test]
fn python_gets_every_verdict_right() {
    every_verdict_of("text_python", "python3");
}

#[test]
fn javascript_gets_every_verdict_right() {
    every_verdict_of("text_javascript", "node");
}

#[test]
fn c_with_make_gets_every_verdict_right_even_in_a_header_that_make_overlooks() {
    every_verdict_of("text_c", "make");
}

#[test]
fn swift_and_go_are_listed_with_no_command_and_no_toolchain() {
    let scratch = Scratch::of("text_lists");
    let listed = scratch.mutare("list project --file *.swift --file *.go --json").exits(0);
    assert_eq!(listed.stderr, "");
    insta::assert_snapshot!("text_lists", table(&serde_json::from_str(&listed.stdout).unwrap()));
    let listed = scratch.mutare("list project --file cart.go").exits(0);
    listed.prints("delete_line in Total: remove `c.seen++`");
}
