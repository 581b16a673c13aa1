//! Mutants that are measured as plain edits.

use super::{only_mutant, small};
use crate::support::table;
use crate::tools;

#[test]
fn code_that_runs_while_the_project_compiles_is_measured_by_its_edit() {
    let Some(_) = tools::find("mix") else { return };
    let code = "@checked true\n@unchecked true\n@needed true\ntrue = @needed\n\
                defmacrop early, do: true\n\
                def all, do: {@checked, @unchecked, early()}";
    let scratch = small(code, "assert {true, _, true} = Subject.all()");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(
        table(&scratch.report("mutare.out")),
        "lib/subject.ex:2:10 boolean `true` -> `false` killed\n\
         lib/subject.ex:3:12 boolean `true` -> `false` survived\n\
         lib/subject.ex:4:9 boolean `true` -> `false` unviable\n\
         lib/subject.ex:6:22 boolean `true` -> `false` killed\n\
         lib/subject.ex:7:14 return_value `{@checked, @unchecked, early()}` -> `nil` killed\n"
    );
}

#[test]
fn a_compile_that_runs_out_of_time_is_no_verdict_unless_the_unedited_one_is_quick() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("@ends true\nProcess.sleep(if @ends, do: 2000, else: :infinity)", "");
    let settings = "operators = ['boolean']\n[budgets]\nmin_seconds = 1\ntime_factor = 2";
    scratch.write("project/mutare.toml", settings);
    scratch.mutare("run project --jobs 1").exits(4).says("is unmeasured");
}

#[test]
fn an_audit_by_edit_uses_mix_test_and_finds_the_same_verdicts() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def early, do: true\ndef unused, do: true", "");
    let case = "defmodule EarlyTest do\nuse ExUnit.Case\ntrue = Subject.early()\nend";
    scratch.write("project/test/early_test.exs", case);
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "early")["verdict"], "killed");
    let audit = scratch.mutare("audit mutare.out/report.cbor project --by-edit --jobs 1");
    audit.exits(0).prints("identical: 2 plain edits");
}

#[test]
fn a_test_in_quarantine_is_no_part_of_a_run_of_the_whole_suite() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def same, do: true", "flunk(\"not to be trusted\")");
    let case = "defmodule NamedTest do\nuse ExUnit.Case\ntest \"#{Subject.same()}\", do: :ok\nend";
    scratch.write("project/test/named_test.exs", case);
    let namesake = "defmodule OtherTest do\nuse ExUnit.Case\ntest \"true\", do: flunk()\nend";
    scratch.write("project/test/other_test.exs", namesake);
    scratch.write("project/mutare.toml", "quarantine = ['SubjectTest test it', 'OtherTest *']\n");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "same")["verdict"], "survived");
    let audit = scratch.mutare("audit mutare.out/report.cbor project --by-edit --jobs 1");
    audit.exits(0).prints("identical: 1 plain edit");
}

#[test]
fn tests_that_race_with_each_other_leave_no_plain_edit_unmeasured() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("defstruct checked: true", "assert struct(Subject).checked");
    for name in ["One", "Two"] {
        let test =
            "Process.register(self(), Shared)\nProcess.sleep(50)\nProcess.unregister(Shared)";
        let case = format!("use ExUnit.Case, async: true\ntest \"it\" do\n{test}\nend");
        scratch.write(
            &format!("project/test/{name}_test.exs"),
            format!("defmodule {name} do\n{case}\nend"),
        );
    }
    scratch.write("project/mutare.toml", "operators = ['boolean']");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(scratch.report("mutare.out")["totals"]["killed"], 1);
}
