//! Code that the compiler evaluates, and the engine that makes plain edits.

use mutare_schema::{Document, Report, Verdict};

use super::{assert_named_verdicts, assert_workers_agree, has_edited, referee};
use crate::support::{Ran, Scratch, table};

#[test]
fn constants_macros_and_what_build_scripts_link_are_measured() {
    let scratch = Scratch::of("constants");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 17);
}

#[test]
fn what_the_compiler_does_not_evaluate_costs_no_build_of_its_own() {
    let scratch = Scratch::of_library(
        "#![recursion_limit = \"256\"]
         pub const KILLED_TEXT: &str = \"a\";
         pub const SURVIVED_FOR_ITS_VALUE_IS_THE_SAME: usize = usize::MIN | usize::MIN;
         pub type Array = [u8; SURVIVED_FOR_ITS_VALUE_IS_THE_SAME];
         pub const PRODUCT: usize = usize::MIN * usize::MIN;
         pub const COPY: usize = PRODUCT;
         pub const fn killed(flag: bool) -> bool { !flag }
         #[test] fn it() { assert!(killed(false) && !killed(true) && KILLED_TEXT == \"a\") }",
    );
    scratch.mutare("run project --sandbox sandbox --store store").exits(0);
    let report = table(&scratch.report("mutare.out"));
    for line in ["`|` -> `^` survived", "`*` -> `/` unviable", "`!` -> `` killed", "`\"\"` killed"]
    {
        assert!(report.contains(line), "{line} is not in\n{report}");
    }
    assert!(scratch.path("sandbox/trees/build").exists());
    assert!(!scratch.path("sandbox/trees/edit-0").exists());
    assert!(!scratch.path("sandbox/trees/edit-1").exists());
}

#[test]
fn a_table_of_any_type_and_a_duration_cost_no_build_of_their_own() {
    let scratch = Scratch::of_library(
        "pub struct Row<'a> { name: &'a str, sizes: std::ops::RangeInclusive<u8>, kind: Kind }
         pub enum Kind { Flag(bool) }
         pub static ROWS: &[Row<'_>] = &[Row { name: \"a\", sizes: 0..=u8::MAX, kind: Kind::Flag(true) }];
         pub const WAIT: Option<std::time::Duration> = Some(std::time::Duration::from_secs(0));
         #[test] fn it() { assert!(ROWS[0].sizes.contains(&0) && WAIT.unwrap().is_zero()) }",
    );
    scratch.mutare("run project --sandbox sandbox --jobs 1").exits(0);
    let report = scratch.report("mutare.out");
    for verdict in ["killed", "survived", "unviable"] {
        assert!(table(&report).contains(verdict), "{}", table(&report));
    }
    referee::agrees(&scratch, &report);
    assert!(!scratch.path("sandbox/trees/edit-0").exists());
}

#[test]
fn constants_of_aliases_and_of_the_projects_own_types_cost_no_build_of_their_own() {
    let scratch = Scratch::of_library(
        "pub type Scalar = f64;
         #[derive(Clone, Copy)] pub struct Point<T> { x: T, is_set: bool }
         // Only comments and strings name START.
         pub const START: Point<Scalar> = Point { x: 0.5 /* of START */, is_set: true };
         pub const LABEL: &str = \"START\";
         pub fn scaled(x: Scalar) -> Scalar { const FACTOR: Scalar = 2.0; x * FACTOR }
         #[test] fn it() { assert!(scaled(START.x) == 1.0) }",
    );
    assert!(!scratch.mutare("list project").exits(0).stdout.contains("costs a build"));
    scratch.mutare("run project --jobs 1").exits(0);
    assert!(!has_edited(&scratch));
    referee::agrees(&scratch, &scratch.report("mutare.out"));
}

#[test]
fn a_constant_whose_type_only_the_compiler_knows_to_be_moved_is_edited() {
    let scratch = Scratch::of_library(
        "mod hidden { pub struct Guard(pub bool); impl Drop for Guard { fn drop(&mut self) {} } }
         pub const GUARD: hidden::Guard = hidden::Guard(true);
         pub const GUARDS: [hidden::Guard; 1] = [hidden::Guard(true)];
         #[derive(Clone, Copy, PartialEq)] pub struct Flag(bool);
         pub const PATTERN: Flag = Flag(true);
         #[test] fn it() { let (a, _) = (GUARD, GUARDS); assert!(a.0 && matches!(Flag(true), PATTERN)) }",
    );
    let ran = scratch.mutare("run project --jobs 1").exits(0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    referee::agrees(&scratch, &scratch.report("mutare.out"));
}

#[test]
fn an_edit_of_a_table_changes_its_own_row_and_costs_no_copy_of_the_others() {
    let scratch = Scratch::of_library(
        r#"pub static GRID: [[u8; 2]; 2] = [[0, 0], [0, 0]];
           pub const STEPS: &[u8; 2] = &[u8::MAX - u8::MAX, u8::MAX % u8::MAX];
           pub const KINDS: &[(&str, &[&str])] = &[("a", &["b"]), ("c", &["d", "e"])];
           pub const SOME: &[bool] = &[#[cfg(windows)] false, false, false];
           #[test] fn it() { assert!(GRID[1][0] == 0 && STEPS[0] == 0 && KINDS[1].1[0] == "d" && !SOME[0]) }"#,
    );
    scratch.mutare("run project --sandbox sandbox --jobs 1").exits(0);
    referee::agrees(&scratch, &scratch.report("mutare.out"));
    assert!(!scratch.path("sandbox/trees/edit-0").exists());

    let source = format!("pub const BIG: &[bool] = &[{}];", "true, ".repeat(3000));
    scratch.write("project/src/lib.rs", source + "#[test] fn it() { assert!(BIG[2000]) }");
    scratch.mutare("run project --sandbox sandbox --shard 1/1000 --store store").exits(0);
    assert!(scratch.read("sandbox/trees/build/project/src/lib.rs").len() < 100_000);
    assert!(!scratch.path("sandbox/trees/edit-0").exists());
}

#[test]
fn a_constant_that_no_variable_can_stand_for_is_edited_without_a_search() {
    let scratch = Scratch::of_library(
        "pub struct Duration(std::cell::Cell<bool>);
         impl Duration { const fn new(on: bool) -> Self { Self(std::cell::Cell::new(on)) } }
         pub const FRESH_AT_EACH_USE: Duration = Duration::new(true);
         pub struct Word<'a>(&'a str);
         pub const HIDES_A_LIFETIME: &[Word] = &[Word(\"a\")];
         #[test] fn it() {
             assert!(FRESH_AT_EACH_USE.0.take() && FRESH_AT_EACH_USE.0.take());
             assert_eq!(HIDES_A_LIFETIME[0].0, \"a\");
         }",
    );
    let ran = scratch.mutare("run project --jobs 1").exits(0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let report = table(&scratch.report("mutare.out"));
    for line in ["`true` -> `false` killed", "`\"\"` killed"] {
        assert!(report.contains(line), "{line} is not in\n{report}");
    }
}

#[test]
fn an_edit_that_keeps_the_compiler_looping_is_unviable() {
    let scratch = Scratch::of_library(
        "pub struct Owner;
         impl Owner { pub const UNVIABLE: () = while false {}; }
         #[test] fn it() { Owner::UNVIABLE }",
    );
    scratch.mutare("run project").exits(0);
    let report = table(&scratch.report("mutare.out"));
    assert!(report.contains("`false` -> `true` unviable"), "{report}");
}

#[test]
fn a_worker_that_only_has_the_plan_thaws_and_edits_alike() {
    let scratch = Scratch::of_library(
        "pub const fn killed() -> bool { true }
         pub const fn caller() -> (bool,) { (killed(),) }
         pub const KILLED_FROZEN: char = 'a';
         #[test] fn it() { assert!(caller().0 && matches!('a', KILLED_FROZEN)) }",
    );
    scratch.mutare("run project --out serial").exits(0);
    assert_workers_agree(&scratch, "serial");
}

#[test]
fn an_audit_by_edit_agrees_with_the_switches_and_catches_a_false_kill() {
    let scratch = Scratch::of_library(
        "pub fn killed() -> bool { true }
         pub fn survived() -> bool { true }
         pub fn no_coverage() -> bool { true }
         #[test] fn it() { assert!(killed()); survived(); }",
    );
    scratch.mutare("run project").exits(0);
    scratch
        .mutare("audit mutare.out/report.cbor project --by-edit --seed 1")
        .exits(0)
        .prints("identical: 3 plain edits");

    let honest = Report::decode(&scratch.read("mutare.out/report.cbor")).unwrap();
    let forged = Report::new(honest.manifest, vec![Verdict::Killed; 3]).with_points(honest.points);
    scratch.write("forged.cbor", forged.encode());
    scratch
        .mutare("audit forged.cbor project --by-edit")
        .exits(1)
        .prints("different: 2 of 3 plain edits");
}

#[test]
fn an_edit_that_lets_a_compile_fail_doctest_compile_is_killed() {
    let scratch = Scratch::of_library(
        "#![doc = include_str!(\"../README.md\")]
         pub const fn killed_behind_a_macro() -> bool { false }
         #[macro_export] macro_rules! demand { () => { const _: () = assert!($crate::killed_behind_a_macro()); } }
         /// ```compile_fail
         /// subject::killed_through_a_call::<0>();
         /// ```
         pub fn killed_through_a_call<const N: usize>() { killed_with_its_check::<N>() }
         fn killed_with_its_check<const N: usize>() { const { assert!(N > 0) } }
         pub fn no_coverage() -> bool { true }
         #[test] fn it() {}",
    );
    scratch.write("project/README.md", "```compile_fail\nsubject::demand!();\n```\n");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 4);
}

#[test]
fn what_a_test_leaves_under_one_edit_does_not_kill_the_next_when_a_target_is_named() {
    let scratch = Scratch::of_library("pub static mut SURVIVED: u8 = 1;");
    scratch.write(
        "project/tests/litters.rs",
        r#"#[test] fn it() { std::fs::create_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/left")).unwrap() }"#,
    );
    let host = Ran::from(scratch.command("rustc", "--print=host-tuple").output().unwrap()).stdout;
    scratch.write("project/.cargo/config.toml", format!("build.target = '{}'", host.trim()));
    scratch.mutare("run project --jobs 1").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}
