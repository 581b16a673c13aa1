//! Verdicts on Mix projects.

mod bad_input;
mod compiling;
mod coverage;
mod edits;
mod macros;
mod policy;
mod restarting;
mod restoring;
mod sandbox;
mod switches;
mod vms;

use serde_json::Value;

use crate::support::{Ran, Scratch};
use crate::tools;

/// `None`, said aloud, on a machine without Elixir.
#[track_caller]
fn fixture(name: &str) -> Option<Scratch> {
    tools::find("mix").map(|_| Scratch::of(name))
}

/// A project with this module body and this test, for a case that is too small for a fixture.
pub(crate) fn small(code: &str, test: &str) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("project/mix.exs", manifest("subject", ""));
    scratch.write("project/lib/subject.ex", format!("defmodule Subject do\n{code}\nend\n"));
    scratch.write("project/test/test_helper.exs", "ExUnit.start()\n");
    let case =
        format!("defmodule SubjectTest do\nuse ExUnit.Case\ntest \"it\" do\n{test}\nend\nend\n");
    scratch.write("project/test/subject_test.exs", case);
    scratch
}

fn manifest(app: &str, deps: &str) -> String {
    let project = format!("[app: :{app}, version: \"0.1.0\", deps: [{deps}]]");
    format!("defmodule Mix_{app} do\nuse Mix.Project\ndef project, do: {project}\nend\n")
}

/// The one mutant of a function without parameters.
#[track_caller]
fn only_mutant<'a>(report: &'a Value, function: &str) -> &'a Value {
    let mutants = report["mutants"].as_array().unwrap().iter();
    let suffix = format!(".{function}/0");
    let found: Vec<_> =
        mutants.filter(|it| it["item"].as_str().unwrap().ends_with(&suffix)).collect();
    assert_eq!(found.len(), 1, "{function}: {found:?}");
    found[0]
}

/// What `mutare show` prints of that mutant.
#[track_caller]
fn shown(scratch: &Scratch, function: &str) -> String {
    let report = scratch.report("mutare.out");
    let id = only_mutant(&report, function)["id"].as_str().unwrap();
    scratch.mutare(&format!("show {id}")).exits(0).stdout
}

/// It is surviving that makes a mutant run all the tests that it selects.
#[track_caller]
fn assert_survives_in(scratch: &Scratch, function: &str, modules: &[&str], tests: usize) {
    let text = shown(scratch, function);
    assert!(text.contains("verdict: survived"), "{text}");
    assert!(text.contains(&format!("tests run: {tests}\n")), "{text}");
    assert!(modules.iter().all(|module| text.contains(module)), "{text}");
}

/// How many lines of a verbose run start so.
fn count(ran: &Ran, start: &str) -> usize {
    ran.stderr.lines().filter(|line| line.starts_with(start)).count()
}

fn is_running(id: &str) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{id}/status"));
    status.is_ok_and(|status| !status.contains("State:\tZ"))
}
