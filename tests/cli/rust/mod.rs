//! Verdicts on Rust projects.

mod cargo_settings;
mod compile_time;
mod constants;
mod edits;
mod hosts;
mod macros;
mod merged_doctests;
mod nested_builds;
mod noise;
mod referee;
mod selection;
mod shortcuts;
mod surroundings;
mod test_tools;
mod versions;

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{MUTARE, Ran, Scratch, table};

/// The fixture's items are named for the verdict that their mutants should get.
#[track_caller]
fn assert_named_verdicts(report: &Value, items: usize) {
    let mutants = report["mutants"].as_array().unwrap();
    let mut named = std::collections::BTreeSet::new();
    for mutant in mutants {
        let item = mutant["item"].as_str().unwrap().rsplit("::").next().unwrap().to_lowercase();
        assert!(
            item.starts_with(mutant["verdict"].as_str().unwrap()),
            "{mutant}\n{}",
            table(report)
        );
        named.insert(item);
    }
    assert_eq!(named.len(), items, "{named:#?}");
}

/// Measures in two planned shards, from nothing, and compares with the report in `whole`.
#[track_caller]
fn assert_workers_agree(scratch: &Scratch, whole: &str) {
    scratch.mutare("plan project --store store --shards 2").exits(0);
    scratch.mutare("work project --store store --fresh").exits(0);
    scratch.mutare("reduce store --out split").exits(0);
    scratch.assert_same_report(whole, "split");
}

/// Whether any job of a run in the default sandbox has made a plain edit.
fn has_edited(scratch: &Scratch) -> bool {
    scratch.files("cache").keys().any(|it| it.to_string_lossy().contains("/trees/edit-"))
}

/// `mutare run project`, with these variables.
fn run_with(scratch: &Scratch, arguments: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = scratch.command(MUTARE, &format!("run project {arguments}"));
    command.envs(variables.iter().copied()).output().unwrap().into()
}

/// `PATH`, with the toolchain first that this link to a Cargo belongs to.
fn path_with_toolchain(link: &str) -> Option<String> {
    let bin = crate::tools::find(link)?.canonicalize().unwrap().with_file_name("");
    Some(format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()))
}

/// The `N` of Rust 1.N, of the toolchain that the projects are measured with.
fn minor_version() -> u32 {
    let about = Ran::from(Scratch::empty().command("rustc", "-V").output().unwrap()).stdout;
    about.split('.').nth(1).unwrap().parse().unwrap()
}

fn add_to_manifest(scratch: &Scratch, text: &str) {
    scratch.write(
        "project/Cargo.toml",
        [&scratch.read("project/Cargo.toml"), text.as_bytes()].concat(),
    );
}

fn write_script(scratch: &Scratch, path: &str, code: &str) {
    scratch.write(path, format!("#!/bin/sh\n{code}\n"));
    std::fs::set_permissions(scratch.path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

fn ids(report: &Value, item: &str) -> Vec<String> {
    let of_item = report["mutants"].as_array().unwrap().iter().filter(|it| it["item"] == item);
    of_item.map(|mutant| mutant["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_operator_gets_the_verdict_of_its_plain_edit() {
    let scratch = Scratch::of("operators");
    scratch.mutare("run project").exits(0);
    let report = scratch.report("mutare.out");
    insta::assert_snapshot!("operators", table(&report));
    referee::agrees(&scratch, &report);
}

#[test]
fn a_switch_changes_no_type_lifetime_or_line() {
    let scratch = Scratch::of("switches");
    scratch.mutare("run project").exits(0);
    let report = scratch.report("mutare.out");
    insta::assert_snapshot!("switches", table(&report));
    referee::agrees(&scratch, &report);
}

#[test]
fn an_edit_that_changes_a_type_a_capture_or_a_drop_elsewhere_gets_its_own_verdict() {
    let scratch = Scratch::of("far_effects");
    let ran = scratch.mutare("run project").exits(0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let report = scratch.report("mutare.out");
    insta::assert_snapshot!("far_effects", table(&report));
    referee::agrees(&scratch, &report);
}

#[test]
fn every_kind_of_test_counts_and_code_that_is_not_compiled_is_excluded() {
    let scratch = Scratch::of("reach");
    scratch.mutare("run project").exits(0);
    let report = scratch.report("mutare.out");
    assert_named_verdicts(&report, 21);
    assert_eq!(table(&report).matches("excluded not_compiled").count(), 4, "{}", table(&report));

    // The kept sandbox must not remember what another configuration left out.
    scratch.mutare("run project --features extra").exits(0);
    assert_eq!(table(&scratch.report("mutare.out")).matches("excluded not_compiled").count(), 1);
}

#[test]
fn runaways_are_stopped_each_for_its_own_cause() {
    let scratch = Scratch::of("runaways");
    scratch.mutare("run project --min-score 0").exits(4).says("ended by signal 15");
    let report = scratch.report("mutare.out");
    assert_named_verdicts(&report, 7);
    assert_eq!(report["complete"], false);
    for (item, cause) in [
        ("killed_steps", "step"),
        ("killed_crashed", "crash"),
        ("killed_memory", "memory"),
        ("killed_time_in_a_deadlock", "time"),
        ("killed_time_printing", "time"),
    ] {
        let shown = scratch.mutare(&format!("show {}", ids(&report, item)[0])).exits(0).stdout;
        let killer = shown.lines().find(|line| line.starts_with("killed by")).unwrap();
        assert!(killer.rsplit_once('(').unwrap().1.contains(cause), "{item}: {killer}");
    }
}

#[test]
fn tests_that_share_a_file_or_a_port_or_fail_at_random_kill_nothing() {
    let scratch = Scratch::of("neighbours");
    scratch.allow_writes();
    let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = scratch.command(MUTARE, "run project --jobs 4");
    command.env("FIXED_ADDRESS", free.to_string()).env("HAS_FAILED", scratch.path("has-failed"));
    Ran::from(command.output().unwrap())
        .exits(0)
        .says("`tests/sharing.rs: fails_once` is flaky")
        .says("`tests/together.rs: all tests in order` is run instead");
    assert_named_verdicts(&scratch.report("mutare.out"), 6);
}

#[test]
fn a_workspace_is_measured_as_cargo_would_test_it() {
    let scratch = Scratch::of("workspace");
    scratch.mutare("run project/root").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 6);

    let from_a_member = scratch.mutare("list project/root/engine/src").exits(0).stdout;
    assert!(
        from_a_member.lines().all(|line| line.contains("engine/src/lib.rs")),
        "{from_a_member}"
    );
    scratch.mutare("list project/root --workspace").exits(0).prints("spare/src/lib.rs");
    scratch.mutare("list project/root -p nobody").exits(2).says("no package `nobody`");
}

#[test]
fn edition_2015_gets_the_same_verdicts_with_crlf_and_a_byte_order_mark() {
    let scratch = Scratch::of("edition2015");
    scratch.mutare("run project --out clean").exits(0);
    let clean = scratch.report("clean");
    assert_named_verdicts(&clean, 3);

    let source = String::from_utf8(scratch.read("project/src/lib.rs")).unwrap();
    let saved = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    scratch.write("project/src/lib.rs", &saved);
    scratch.mutare("run project --out saved").exits(0);
    let report = scratch.report("saved");
    assert_eq!(table(&report), table(&clean));
    for (mutant, original) in
        report["mutants"].as_array().unwrap().iter().zip(clean["mutants"].as_array().unwrap())
    {
        let [start, end] = ["start", "end"].map(|key| mutant[key].as_u64().unwrap() as usize);
        assert_eq!(saved[start..end], *mutant["original"].as_str().unwrap());
        assert_eq!(mutant["id"], original["id"]);
    }
}

#[test]
fn a_mutant_that_breaks_the_build_far_away_is_found_and_condemns_no_neighbour() {
    // Behind a switch the guard may be held across the `await`, and the error is in the test.
    let scratch = Scratch::of_library(
        "pub fn killed_before() -> bool { true }
         pub async fn sendable(shared: fn() -> std::rc::Rc<()>) -> ! {
             let guard = shared();
             drop(guard);
             std::future::pending::<()>().await;
             panic!()
         }
         pub fn killed_after() -> bool { true }",
    );
    scratch.write(
        "project/tests/far.rs",
        "#[test] fn far() {
             let _: Box<dyn Send> = Box::new(subject::sendable(Default::default));
             assert!(subject::killed_before() && subject::killed_after());
         }",
    );
    scratch.mutare("run project").exits(0).says("points at no mutant");
    insta::assert_snapshot!("bisection", table(&scratch.report("mutare.out")));
}

#[test]
fn what_one_test_leaves_in_memory_or_on_disk_hides_no_kill_from_another() {
    let scratch = Scratch::of_library(
        "pub static READY: std::sync::OnceLock<()> = std::sync::OnceLock::new();
         pub fn killed_if_alone(prepare: fn()) -> fn() { prepare(); prepare }
         pub fn killed_if_the_file_is_gone(write: fn()) -> fn() { write(); write }",
    );
    let call = "subject::killed_if_alone(prepare);";
    let prepared = (10..30).map(|n| format!("#[test] fn a{n}() {{ prepare(); {call} }}\n"));
    scratch.write(
        "project/tests/leftovers.rs",
        prepared.collect::<String>()
            + r#"fn prepare() { let _ = subject::READY.set(()); }
            #[test] fn z() {
                std::thread::sleep(std::time::Duration::from_millis(15));
                subject::killed_if_alone(prepare);
                assert!(subject::READY.get().is_some());
            }
            #[test] fn file() {
                const FILE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/file");
                subject::killed_if_the_file_is_gone(|| std::fs::write(FILE, "").unwrap());
                std::fs::copy(FILE, "target/copy").unwrap();
            }"#,
    );
    scratch.mutare("run project").exits(0);
    let report = table(&scratch.report("mutare.out"));
    assert_eq!(report.matches("();` -> `` killed").count(), 2, "{report}");
}

#[test]
fn cargo_configuration_above_the_project_counts() {
    let scratch = Scratch::of_library(
        "#[cfg(fast)] pub fn killed() -> bool { true }
         #[cfg(not(fast))] pub fn excluded() -> bool { true }
         #[test] fn it() { assert!(killed()); assert_eq!(env!(\"FROM_ABOVE\"), \"yes\"); }",
    );
    scratch.write(
        ".cargo/config.toml",
        "build.rustflags = [\"--cfg=fast\"]\nenv.FROM_ABOVE = \"yes\"",
    );
    scratch.mutare("run project --fresh").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 2);
}

#[test]
fn a_test_that_calls_cargo_runs_the_mutant_too() {
    let scratch = Scratch::of_library("pub fn killed() -> bool { true }");
    scratch.write("project/examples/exits.rs", "fn main() { assert!(subject::killed()) }");
    scratch.write(
        "project/tests/nested.rs",
        "#[test] fn nested() {
             let mut cargo = std::process::Command::new(env!(\"CARGO\"));
             assert!(cargo.args([\"run\", \"--example=exits\"]).status().unwrap().success());
         }",
    );
    scratch.mutare("run project").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn a_mutant_reached_only_where_no_switch_works_is_unmeasured() {
    let scratch = Scratch::of_library("pub fn unmeasured() -> bool { true }");
    scratch.write(
        "project/src/main.rs",
        "fn main() -> ! { std::process::exit(subject::unmeasured().into()) }",
    );
    scratch.write(
        "project/tests/detached.rs",
        "use std::os::unix::process::CommandExt;
         #[test] fn detached() {
             let mut child = std::process::Command::new(env!(\"CARGO_BIN_EXE_subject\"));
             assert_eq!(child.env_clear().process_group(0).status().unwrap().code(), Some(1));
         }",
    );
    scratch.mutare("run project").exits(4).says("no switch works");
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}
