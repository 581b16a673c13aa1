//! Mutants that act before any test, judged by starting the project again in the same VM.

use super::{count, fixture, manifest, only_mutant, small};
use crate::support::{Scratch, table};
use crate::tools;

#[track_caller]
fn assert_verdict(scratch: &Scratch, function: &str, verdict: &str) {
    let report = scratch.report("mutare.out");
    assert_eq!(only_mutant(&report, function)["verdict"], verdict, "{}", table(&report));
}

#[test]
fn three_vms_give_the_verdicts_of_a_new_one_for_each_mutant() {
    let Some(scratch) = fixture("elixir_starts") else { return };
    let ran = scratch.mutare("run project --jobs 1 -v").exits(0);
    insta::assert_snapshot!(table(&scratch.report("mutare.out")));
    // One is for the metamutant, one for plain edits, and one for the edit that does not compile.
    assert_eq!(count(&ran, "starting a VM"), 3, "{}", ran.stderr);

    let ran = scratch.mutare("run project --jobs 2 --without restarts --fresh --out new -v");
    assert_eq!(count(&ran.exits(0), "starting the project again"), 0);
    scratch.assert_same_report("mutare.out", "new");
}

#[test]
fn a_project_that_starts_only_once_in_a_vm_kills_nothing_by_that() {
    let Some(_) = tools::find("mix") else { return };
    // No atom is ever taken back.
    let second = "try do String.to_existing_atom(\"ran_\" <> System.pid()) \
                  rescue _ -> String.to_atom(\"ran_\" <> System.pid()) && false end";
    let endings = ["raise \"again\"", "Application.put_env(:subject, :again, true)"];
    for ending in endings {
        let test = "refute Application.get_env(:subject, :again)";
        let scratch = small("def early, do: true", test);
        let helper = format!("Subject.early()\nif ({second}), do: {ending}\nExUnit.start()");
        scratch.write("project/test/test_helper.exs", helper);
        let ran = scratch.mutare("run project --jobs 1 -v").exits(0).says("after a restart");
        assert_verdict(&scratch, "early", "survived");
        assert!(!ran.stderr.contains("flaky"), "{}", ran.stderr);
    }
}

#[test]
fn a_program_that_a_start_leaves_running_costs_the_vm() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def early, do: true", "assert Application.get_env(:subject, :early)");
    let helper = "Application.put_env(:subject, :early, Subject.early())\n\
                  System.shell(\"sleep 600 >/dev/null 2>&1 &\")\nExUnit.start()";
    scratch.write("project/test/test_helper.exs", helper);
    scratch.mutare("run project --jobs 1 -v").exits(0).says("start left a program running");
    assert_verdict(&scratch, "early", "killed");
}

#[test]
fn a_vm_that_replaces_the_first_one_for_plain_edits_runs_each_edit() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("defstruct ends: true, starts: true, checked: true, unchecked: true", "");
    let helper = "it = struct(Subject)\nit.ends || System.halt(1)\nit.starts || raise(\"no\")\n\
                  Application.put_env(:subject, :checked, it.checked)\nExUnit.start()";
    scratch.write("project/test/test_helper.exs", helper);
    let case = "defmodule CheckedTest do\nuse ExUnit.Case\n\
                test \"it\", do: assert(Application.get_env(:subject, :checked))\nend";
    scratch.write("project/test/checked_test.exs", case);
    scratch.write("project/mutare.toml", "operators = ['boolean']");
    let ran = scratch.mutare("run project --jobs 1 -v").exits(0);
    assert_eq!(scratch.report("mutare.out")["totals"]["killed"], 3);
    assert!(!ran.stderr.contains("changed the module"), "{}", ran.stderr);
}

#[test]
fn a_start_that_no_longer_loads_a_module_is_judged_in_a_new_vm() {
    let Some(_) = tools::find("mix") else { return };
    let code = "def loads?, do: true\ndef set_up do\n\
                loads?() && Code.ensure_loaded(:log_mf_h)\n\
                function_exported?(:log_mf_h, :init, 3)\nend";
    let scratch = small(code, "assert Application.get_env(:subject, :found)");
    let helper = "Application.put_env(:subject, :found, Subject.set_up())\nExUnit.start()";
    scratch.write("project/test/test_helper.exs", helper);
    scratch.write("project/mutare.toml", "operators = ['boolean']");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_verdict(&scratch, "loads?", "killed");
}

#[test]
fn what_a_test_file_sets_as_it_compiles_reaches_the_tests_that_have_passed() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def early, do: true", "refute Application.get_env(:subject, :set)");
    let helper = "Application.put_env(:subject, :early, Subject.early())\nExUnit.start()";
    scratch.write("project/test/test_helper.exs", helper);
    let case = "defmodule SlowTest do\nuse ExUnit.Case\n\
                Application.get_env(:subject, :early) || Application.put_env(:subject, :set, true)\n\
                test \"it\", do: Process.sleep(100)\nend";
    scratch.write("project/test/slow_test.exs", case);
    scratch.mutare("run project --jobs 1").exits(0);
    assert_verdict(&scratch, "early", "killed");
}

#[test]
fn an_umbrella_starts_again_and_compiles_the_apps_that_depend_on_an_edit() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = Scratch::empty();
    let umbrella = "defmodule All do\nuse Mix.Project\ndef project, do: [apps_path: \"apps\"]\nend";
    scratch.write("project/mix.exs", umbrella);
    scratch.write("project/mutare.toml", "operators = ['boolean']");
    let core = "defstruct checked: true, unchecked: true\ndef early, do: true\ndef idle, do: true";
    let web = "def checked, do: %Core{}.checked";
    let start = "Application.put_env(:web, :early, Core.early())\nCore.idle()";
    let check = "assert Web.checked() and Application.get_env(:web, :early)";
    for (app, module, deps, code, helper, test) in [
        ("core", "Core", "", core, "", ""),
        ("web", "Web", "{:core, in_umbrella: true}", web, start, check),
    ] {
        let write = |path, text| scratch.write(&format!("project/apps/{app}/{path}"), text);
        write("mix.exs", manifest(app, deps));
        write("lib/code.ex", format!("defmodule {module} do\n{code}\nend"));
        write("test/test_helper.exs", format!("{helper}\nExUnit.start()"));
        let case = format!("use ExUnit.Case\ntest \"it\" do\n{test}\nend");
        write("test/the_test.exs", format!("defmodule {module}Test do\n{case}\nend"));
    }
    let ran = scratch.mutare("run project --jobs 1 -v").exits(0);
    assert_eq!(
        table(&scratch.report("mutare.out")),
        "apps/core/lib/code.ex:2:20 boolean `true` -> `false` killed\n\
         apps/core/lib/code.ex:2:37 boolean `true` -> `false` survived\n\
         apps/core/lib/code.ex:3:16 boolean `true` -> `false` killed\n\
         apps/core/lib/code.ex:4:15 boolean `true` -> `false` survived\n"
    );
    assert_eq!(count(&ran, "starting a VM"), 2, "{}", ran.stderr);
}
