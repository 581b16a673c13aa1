//! Each refusal names its cause and its fix, and leaves the project alone.

use std::os::unix::fs::PermissionsExt;

use super::{manifest, small};
use crate::support::{MUTARE, Ran, Scratch};
use crate::tools;

fn sound() -> Scratch {
    small("def yes, do: true", "assert Subject.yes()")
}

#[track_caller]
fn refused(scratch: &Scratch, code: i32) -> Ran {
    let before = scratch.files("project");
    let ran = scratch.mutare("run project --jobs 1").exits(code);
    assert_eq!(scratch.files("project"), before);
    assert!(!scratch.path("mutare.out/report.json").exists());
    ran
}

#[test]
fn elixir_is_missing_or_of_an_unsupported_version() {
    let scratch = sound();
    let run = || {
        let mut command = scratch.command(MUTARE, "run project");
        Ran::from(command.env("PATH", scratch.path("bin")).output().unwrap()).exits(2)
    };
    run().says("`mix` and `elixir` are not on the PATH; install Elixir");

    scratch.write("bin/elixir", "#!/bin/sh\nprintf 'mutare\\telixir\\t1.14.0\\n'\n");
    std::fs::set_permissions(scratch.path("bin/elixir"), PermissionsExt::from_mode(0o755)).unwrap();
    run().says("Elixir 1.14.0 is not supported; put 1.17 or a later 1.x on the PATH");
}

#[test]
fn a_dependency_is_not_fetched() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = sound();
    let deps = r#"{:for_docs, "~> 1.0", only: :dev}, {:absent, "~> 1.0"}"#;
    scratch.write("project/mix.exs", manifest("subject", deps));
    refused(&scratch, 3).says("`absent` is not fetched; run `mix deps.get`");
}

#[test]
fn a_file_does_not_parse_or_compile() {
    let Some(_) = tools::find("mix") else { return };
    refused(&small("def f, do: (1 +* 2)", ""), 3).says("lib/subject.ex:2:").says("`--exclude`");
    refused(&small("def f, do: missing + 1", ""), 3)
        .says("the unmutated project does not build")
        .says("def f, do: missing + 1");
    let scratch = sound();
    scratch.write("project/mix.exs", "defmodule Unfinished do");
    refused(&scratch, 2).says("mix.exs").says("missing terminator");
}

#[test]
fn a_full_disk_is_not_blamed_on_the_project() {
    let Some(_) = tools::find("mix") else { return };
    let write = r#"File.write!("/dev/full", "x")"#;
    refused(&small(&format!("def yes, do: true\n{write}"), ""), 6).says("no space left");
    let scratch = sound();
    scratch.write("project/test/test_helper.exs", write);
    refused(&scratch, 6).says("no space left");
}

#[test]
fn the_tests_fail_do_not_compile_or_are_not_there() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def yes, do: true", "assert Subject.yes() == :no");
    refused(&scratch, 3).says("SubjectTest test it` fails with no mutant on").says(":no");
    scratch.write("project/test/subject_test.exs", "missing()");
    refused(&scratch, 3).says("undefined function missing/0");
    std::fs::remove_file(scratch.path("project/test/subject_test.exs")).unwrap();
    refused(&scratch, 3).says("no test");
}
