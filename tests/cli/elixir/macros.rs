//! Code that macros are given.

use super::{count, fixture, small};
use crate::support::table;
use crate::tools;

#[test]
fn code_is_switched_where_a_macro_passes_it_on_and_edited_where_it_reads_it() {
    let Some(scratch) = fixture("elixir_macros") else { return };
    let ran = scratch.mutare("run project -v").exits(0);
    insta::assert_snapshot!("macros", table(&scratch.report("mutare.out")));
    // All switches, none, those that the macros leave alone, and those without the one that is text.
    assert_eq!(count(&ran, "compiling the project"), 4, "{}", ran.stderr);

    let ran = scratch.mutare("run project -v --jobs 1 --file lib/passed_on.ex").exits(0);
    assert_eq!(count(&ran, "starting a VM"), 1, "{}", ran.stderr);
}

#[test]
fn an_edit_on_which_a_macro_never_ends_is_unviable() {
    let Some(_) = tools::find("mix") else { return };
    let code = "require Waiting\ndef f, do: Waiting.unless(true)";
    let scratch = small(code, "assert Subject.f()");
    let waiting =
        "defmodule Waiting do\ndefmacro unless(it), do: it || Process.sleep(:infinity)\nend";
    scratch.write("project/lib/waiting.ex", waiting);
    scratch.write("project/mutare.toml", "operators = ['boolean']");
    scratch.mutare("run project --jobs 1").exits(0);
    let verdicts = table(&scratch.report("mutare.out"));
    assert_eq!(verdicts, "lib/subject.ex:3:27 boolean `true` -> `false` unviable\n");
}
