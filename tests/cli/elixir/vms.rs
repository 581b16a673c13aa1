//! Which tests a mutant gets, and in which VM.

use super::{assert_survives_in, fixture, is_running, manifest, only_mutant, shown, small};
use crate::support::{MUTARE, Ran, Scratch, table, wait_until};
use crate::tools;

#[test]
fn a_hit_selects_its_test_its_file_or_the_suite() {
    let Some(scratch) = fixture("elixir_reach") else { return };
    scratch.mutare("run project").exits(0);
    let report = scratch.report("mutare.out");
    for function in ["in_config", "at_start", "while_tests_compile"] {
        assert_eq!(only_mutant(&report, function)["verdict"], "killed", "{function}");
    }
    for function in ["in_a_skipped_test", "nowhere"] {
        assert_eq!(only_mutant(&report, function)["verdict"], "no_coverage", "{function}");
    }
    assert_survives_in(&scratch, "in_a_test", &["test itself"], 1);
    assert_survives_in(&scratch, "in_a_property", &["property holds"], 1);
    assert_survives_in(&scratch, "in_a_task", &["test a task"], 1);
    assert_survives_in(&scratch, "in_setup_all", &["test without", "test with on_exit"], 2);
    assert_survives_in(&scratch, "in_on_exit", &["test without", "test with on_exit"], 2);
    assert_survives_in(&scratch, "in_a_bare_spawn", &[], 8);
    assert_survives_in(&scratch, "in_an_older_process", &[], 8);
}

#[test]
fn work_that_a_test_does_not_wait_for_is_recorded() {
    let Some(_) = tools::find("mix") else { return };
    let test = "assert Subject.at_once()\nstart = System.monotonic_time(:millisecond)\n\
                times = Stream.repeatedly(fn -> System.monotonic_time(:millisecond) end)\n\
                spawn(fn -> Enum.find(times, &(&1 > start + 100)) && Subject.later() end)";
    let scratch = small("def at_once, do: true\ndef later, do: true", test);
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "later")["verdict"], "survived");
}

#[test]
fn an_umbrella_runs_the_tests_of_an_app_and_of_its_dependents() {
    let Some(scratch) = fixture("elixir_umbrella") else { return };
    scratch.mutare("run project/apps/core --jobs 1").exits(0);
    let killed = shown(&scratch, "for_a_sibling");
    assert!(killed.contains("verdict: killed") && killed.contains("ToolTest"), "{killed}");
    // `tool` names `core` with `runtime: false`, and `web` names `tool` as an extra application.
    // `old` lists `core` under `applications`. `lone` names it for development only.
    assert_survives_in(&scratch, "unowned", &["CoreTest", "ToolTest", "WebTest", "OldTest"], 4);
}

#[test]
fn an_app_that_cannot_say_what_it_needs_means_the_whole_umbrella() {
    let Some(scratch) = fixture("elixir_umbrella") else { return };
    scratch.write("project/config/config.exs", "import Config\nconfig :old, needs: [:core]\n");
    let manifest = String::from_utf8(scratch.read("project/apps/old/mix.exs")).unwrap();
    let configured = manifest.replace("[:core]", "Application.fetch_env!(:old, :needs)");
    scratch.write("project/apps/old/mix.exs", configured);
    scratch.mutare("run project --jobs 1").exits(0).says("Mix cannot say what old depends on");
    assert_survives_in(&scratch, "unowned", &["LoneTest"], 5);
}

#[test]
fn two_apps_may_each_have_a_test_module_and_a_helper_of_one_name() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = Scratch::empty();
    let umbrella = "defmodule All do\nuse Mix.Project\ndef project, do: [apps_path: \"apps\"]\nend";
    scratch.write("project/mix.exs", umbrella);
    for (app, module) in [("one", "One"), ("two", "Two")] {
        let write = |path, text| scratch.write(&format!("project/apps/{app}/{path}"), text);
        write("mix.exs", manifest(app, ""));
        write("lib/code.ex", format!("defmodule {module} do\ndef {app}, do: true\nend"));
        let helper = format!("defmodule Helper do\ndef ask, do: {module}.{app}()\nend");
        write("test/test_helper.exs", helper + "\nExUnit.start()");
        let test = format!("test \"{app}\", do: assert(Helper.ask())");
        write("test/same_test.exs", format!("defmodule SameTest do\nuse ExUnit.Case\n{test}\nend"));
    }
    scratch.mutare("run project --jobs 1").exits(0);
    for app in ["one", "two"] {
        let text = shown(&scratch, app);
        assert!(text.contains("verdict: killed") && text.contains(&format!("SameTest test {app}")));
    }
}

#[test]
fn no_state_passes_from_one_mutant_to_the_next() {
    let Some(scratch) = fixture("elixir_leaks") else { return };
    scratch.mutare("run project --jobs 1").exits(0);
    let report = scratch.report("mutare.out");
    assert_eq!(report["totals"]["killed"], 12, "{}", table(&report));
    assert_eq!(only_mutant(&report, "tmp_dir")["verdict"], "survived");

    scratch.mutare("run project --jobs 2 --isolate --fresh --out isolated").exits(0);
    scratch.assert_same_report("mutare.out", "isolated");
}

#[test]
fn a_mutant_that_loops_allocates_or_halts_is_killed_without_the_clock() {
    let Some(scratch) = fixture("elixir_runaways") else { return };
    scratch.write("project/mutare.toml", "[budgets]\nmin_seconds = 600\nmemory_mib = 300\n");
    scratch.mutare("run project --jobs 1 --file lib/runaways.ex").exits(0);
    let causes = [("loop", "step budget"), ("memory", "memory budget"), ("halt", "crashed")];
    for (function, cause) in causes {
        let text = shown(&scratch, function);
        assert!(text.contains("verdict: killed") && text.contains(cause), "{text}");
    }
}

#[test]
fn a_mutant_that_hangs_or_prints_without_end_is_killed_with_its_children() {
    let Some(scratch) = fixture("elixir_runaways") else { return };
    scratch.write("project/mutare.toml", "[budgets]\nmin_seconds = 4\n");
    scratch.allow_writes();
    let mut run = scratch.command(MUTARE, "run project --file lib/hangs.ex");
    Ran::from(run.env("CHILDREN", scratch.path("children")).output().unwrap()).exits(0);
    assert_eq!(scratch.report("mutare.out")["totals"]["killed"], 2);
    assert!(shown(&scratch, "deadlock").contains("time budget"));
    let children = String::from_utf8(scratch.read("children")).unwrap();
    assert!(children.lines().count() >= 2);
    wait_until("the tests' children are gone", || !children.lines().any(is_running));
}
