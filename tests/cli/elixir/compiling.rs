//! Code that runs while the test files compile.

use super::{assert_survives_in, count, fixture, only_mutant, small};
use crate::support::{MUTARE, Ran, Scratch, table};
use crate::tools;

/// Checks each mutant of a function that is named for its verdict, and counts them.
#[track_caller]
fn as_named(scratch: &Scratch) -> usize {
    let report = scratch.report("mutare.out");
    let named = report["mutants"].as_array().unwrap().iter().filter_map(|mutant| {
        let (verdict, _) = mutant["item"].as_str()?.split_once('.')?.1.split_once('_')?;
        Some((verdict, &mutant["verdict"]))
    });
    named.inspect(|(name, verdict)| assert_eq!(*verdict, name, "{}", table(&report))).count()
}

#[test]
fn one_vm_compiles_a_test_file_again_for_each_mutant_that_it_reaches() {
    let Some(scratch) = fixture("elixir_compiling") else { return };
    scratch.allow_writes();
    let mut run = scratch.command(MUTARE, "run project --jobs 1 --file lib/compiling.ex");
    Ran::from(run.env("LOG", scratch.path("log")).output().unwrap()).exits(0);
    assert_eq!(as_named(&scratch), 8);
    assert_eq!(scratch.read("log"), b"started\n");
}

#[test]
fn a_compile_that_other_test_files_can_notice_gets_a_vm_of_its_own() {
    let Some(scratch) = fixture("elixir_compiling") else { return };
    scratch.mutare("run project --jobs 1 --file lib/entangled.ex").exits(0);
    assert_eq!(as_named(&scratch), 4);
}

#[test]
fn a_value_that_one_test_file_keeps_for_another_is_the_mutants() {
    let Some(_) = tools::find("mix") else { return };
    let check = "assert :persistent_term.get(:kept) == Subject.yes()";
    let scratch = small("def yes, do: true", check);
    scratch.write(
        "project/test/keeping_test.exs",
        "defmodule KeepingTest do\nuse ExUnit.Case\n:persistent_term.put(:kept, Subject.yes())\n\
         test \"it\", do: :ok\nend\n",
    );
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "yes")["verdict"], "survived");
}

#[test]
fn a_mutant_that_only_one_test_file_reaches_as_it_compiles_runs_only_its_tests() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def early, do: true", "");
    let case = "defmodule Kind do\n@callback f() :: term\nend\n\
                defmodule EarlyTest do\nuse ExUnit.Case\nSubject.early()\n\
                test \"it\", do: assert(Kind.behaviour_info(:callbacks) == [f: 0])\nend";
    scratch.write("project/test/early_test.exs", case);
    let ran = scratch.mutare("run project --jobs 1 -v").exits(0);
    assert_survives_in(&scratch, "early", &["EarlyTest"], 1);
    assert_eq!(count(&ran, "starting a VM"), 1, "{}", ran.stderr);
}

#[test]
fn a_test_file_that_no_longer_compiles_kills_though_its_tests_are_in_quarantine() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def early, do: true", "");
    let case = "defmodule EarlyTest do\nuse ExUnit.Case\ntrue = Subject.early()\n\
                test \"it\", do: :ok\nend";
    scratch.write("project/test/early_test.exs", case);
    scratch.write("project/mutare.toml", "quarantine = ['EarlyTest *']\n");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "early")["verdict"], "killed");
}

#[test]
fn a_check_that_follows_a_test_files_compile_can_kill() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def early, do: true", "");
    let case = "defmodule EarlyTest do\nuse ExUnit.Case\n@after_verify __MODULE__\n\
                @early Subject.early()\ndef __after_verify__(_), do: @early || raise(\"no\")\n\
                test \"it\", do: :ok\nend";
    scratch.write("project/test/early_test.exs", case);
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "early")["verdict"], "killed");
}

#[test]
fn a_test_that_finds_another_test_files_module_by_a_computed_name_can_kill() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def early, do: true", "assert Module.concat([\"Le\" <> \"nt\"]).value()");
    let case = "defmodule Lent do\n@early Subject.early()\ndef value, do: @early\nend\n\
                defmodule EarlyTest do\nuse ExUnit.Case\ntest \"it\", do: :ok\nend";
    scratch.write("project/test/early_test.exs", case);
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "early")["verdict"], "killed");
}
