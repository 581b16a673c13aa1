//! Which tests a mutant gets, and in which VM.

use super::{assert_survives_in, fixture, is_running, only_mutant, shown};
use crate::support::{MUTARE, Ran, table, wait_until};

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
    assert_survives_in(&scratch, "in_a_task", &["test a task"], 1);
    assert_survives_in(&scratch, "in_setup_all", &["test without", "test with on_exit"], 2);
    assert_survives_in(&scratch, "in_on_exit", &["test without", "test with on_exit"], 2);
    assert_survives_in(&scratch, "in_a_bare_spawn", &[], 7);
    assert_survives_in(&scratch, "in_an_older_process", &[], 7);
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
fn no_state_passes_from_one_mutant_to_the_next() {
    let Some(scratch) = fixture("elixir_leaks") else { return };
    scratch.mutare("run project --jobs 1").exits(0);
    let report = scratch.report("mutare.out");
    assert_eq!(report["totals"]["killed"], 8, "{}", table(&report));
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
    let mut run = scratch.command(MUTARE, "run project --file lib/hangs.ex");
    Ran::from(run.env("CHILDREN", scratch.path("children")).output().unwrap()).exits(0);
    assert_eq!(scratch.report("mutare.out")["totals"]["killed"], 2);
    assert!(shown(&scratch, "deadlock").contains("time budget"));
    let children = String::from_utf8(scratch.read("children")).unwrap();
    assert!(children.lines().count() >= 2);
    wait_until("the tests' children are gone", || !children.lines().any(is_running));
}
