//! Coverage dimensions. Each expectation is worked out from the fixture's source and its calls.

use std::collections::BTreeMap;

use mutare_schema::{Document, Report, Sighting};
use serde_json::Value;

use crate::support::Scratch;

pub(crate) fn sightings(report: &Value) -> String {
    sightings_of(report, &["functions", "statements", "arms", "decisions", "conditions", "mcdc"])
}

pub(crate) fn calls_and_traps(report: &Value) -> String {
    sightings_of(report, &["calls", "traps"])
}

/// A line for each item. In source order, and true or passing first: `+` hit, `-` missed, `c` not
/// compiled, `i` not instrumented, and for a hit of MC/DC its witness.
fn sightings_of(report: &Value, order: &[&str]) -> String {
    let mut items = BTreeMap::<_, BTreeMap<_, String>>::new();
    for point in report["points"].as_array().unwrap() {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let sign = match &*text(&point["seen"]) {
            "hit" => "+".to_owned(),
            "missed" => "-".to_owned(),
            "not_compiled" => "c".to_owned(),
            "not_instrumented" => "i".to_owned(),
            "witnessed" => {
                format!("({} {})", text(&point["witness"][0]), text(&point["witness"][1]))
            }
            other => format!("({other})"),
        };
        let Some(dimension) = order.iter().position(|name| point["dimension"] == *name) else {
            continue;
        };
        *items.entry(text(&point["item"])).or_default().entry(dimension).or_default() += &sign;
    }
    let line = |(item, signs): (String, BTreeMap<usize, String>)| {
        let signs =
            signs.iter().map(|(&dimension, signs)| format!(" {:.1}:{signs}", order[dimension]));
        format!("{item}{}\n", signs.collect::<String>())
    };
    items.into_iter().map(line).collect()
}

#[test]
fn rust_points_are_exact_and_the_same_for_any_split_and_an_audit_notices_a_forged_hit() {
    let scratch = Scratch::of("points");
    let ran = scratch.mutare("run project --out whole").exits(0);
    let expected = "\
IN_A_STATIC s:+
all_of f:+ s:+ d:++ c:+++++- m:(TTT F--)(TTT TF-)-
arms f:+ s:+-+- a:-+- d:-+ c:-+ m:-
closure_never_called f:+ s:+-
configured f:+ s:++cc d:cc c:cccc m:cc
else_if f:+ s:+-+- d:-++- c:-++- m:--
empty f:+
every_outcome_but_not_every_effect f:+ s:+ d:++ c:++++++ m:(T-T FF-)--
left_by_break f:+ s:++ d:+- c:+- m:-
let_chain f:+ s:++ d:++ c:++-++- m:(TFT F--)--
let_else f:+ s:++- d:-+ c:-+ m:-
needed_by_the_compiler f:i s:i
negated f:+ s:++ d:++ c:-+++ m:-(FT FF)
never_called f:- s:-
not_compiled f:c s:c
recursive f:+ s:+ d:++ c:++-+++ m:---
short_circuit f:+ s:+ d:-+ c:-+-- m:--
stopped_by_a_panic f:+ s:+- d:-- c:+--- m:--
temporaries f:+ s:+++ d:++ c:++ m:(T F)
while_chain f:+ s:+ d:++ c:+-++ m:-(TT TF)
";
    assert_eq!(sightings(&scratch.report("whole")), expected);
    ran.prints(
        "Coverage: functions 94.1% (16/17), statements 75.7% (25/33), arms and clauses 33.3% (1/3)",
    )
    .prints(
        "decision outcomes 71.4% (20/28), condition outcomes 67.3% (35/52), MC/DC 26.9% (7/26)",
    );

    // Each job has a store, and so a probe, of its own.
    for shard in 1..=3 {
        scratch.mutare(&format!("run project --shard {shard}/3 --store parts/{shard}")).exits(0);
    }
    scratch.reduce("parts --out split").exits(0);
    scratch.assert_same_report("whole", "split");

    let mut report = Report::decode(&scratch.read("whole/report.cbor")).unwrap();
    report.points[0] = Sighting::Hit;
    scratch.write("forged.cbor", report.encode());
    (scratch.mutare("audit forged.cbor project --sample 1").exits(1))
        .prints("src/lib.rs:3:1 functions: the report says hit, the audit missed")
        .prints("different: 1 of ");
}

#[test]
fn rust_calls_and_traps_are_exact_and_the_same_for_any_split() {
    let scratch = Scratch::of("calls");
    scratch.write("project/mutare.toml", "[thresholds]\ncalls = 50\ntraps = 60\n");
    let ran = scratch.mutare("run project --out whole").exits(1);
    let expected = "\
after_a_stop c:+-
asserts t:+++--
configured c:+c
expected_types c:++-+++++++ t:+-
jumps t:ii
own_unwrap t:iiii
places_are_not_copied t:+-
question_marks c:++ t:+++-
short_circuit c:-
stop t:+
stopped_by_an_argument c:-++
stopped_by_an_index c:- t:-+
stopped_in_a_chain c:+--
unwraps t:+--+--
";
    assert_eq!(calls_and_traps(&scratch.report("whole")), expected);
    ran.prints(
        "calls 69.5% (16/23), trap outcomes 54.5% (12/22): 7 of 10 seen to pass, 5 of 12 to fail",
    );
    for shard in 1..=2 {
        scratch.mutare(&format!("run project --shard {shard}/2 --store parts/{shard}")).exits(0);
    }
    scratch.reduce("parts --out split").exits(1);
    scratch.assert_same_report("whole", "split");
}

#[test]
fn a_mark_that_does_not_compile_is_dropped_and_costs_no_mutant_or_other_point() {
    // With a way out of the loop that skips its condition, `letter` would be unset.
    let scratch = Scratch::of_library(
        "pub fn set_by_the_condition(first: Option<char>) -> bool {
             let letter;
             while let Some(_) = { letter = first; None::<()> } { return false }
             letter.is_some()
         }
         #[no_implicit_prelude] pub mod cut_off { pub fn from_the_runtime(a: char) -> char { a } }
         #[test] fn it() { assert!(set_by_the_condition(Some('a')) && !set_by_the_condition(None)) }",
    );
    scratch.mutare("plan project --store store").exits(0);
    scratch.mutare("work project --store store --fresh").exits(0);
    scratch.reduce("store --out out").exits(0);
    let report = scratch.report("out");
    let expected =
        "cut_off::from_the_runtime f:i s:i\nset_by_the_condition f:+ s:+++-+ d:ii c:ii m:i\n";
    assert_eq!(sightings(&report), expected);
    let mutants = report["mutants"].as_array().unwrap().iter();
    let mut beside = mutants.filter(|it| it["item"] == "set_by_the_condition");
    assert!(beside.all(|it| it["verdict"] != "excluded"));
    assert_ne!(report["totals"]["killed"], 0);
}

#[test]
fn a_worker_claims_a_shard_that_has_points_and_no_mutant() {
    let scratch = Scratch::of_library(
        "#![no_std] pub fn a() {} pub fn b() {} pub fn c() {} #[test] fn it() { b() }",
    );
    scratch.mutare("plan project --store store --shards 3").exits(0);
    scratch.mutare("work project --store store --shard 1/3").exits(0);
    scratch
        .reduce("store --out out")
        .exits(4)
        .says("lacks 2 coverage points")
        .says("shards 2, 3 of 3");
    scratch.mutare("work project --store store").exits(0);
    scratch.reduce("store --out out --deny-duplicates").exits(0);
    assert_eq!(sightings(&scratch.report("out")), "a f:-\nb f:+\nc f:-\n");
}

#[test]
fn a_damaged_probe_record_gives_no_figure() {
    let scratch = Scratch::of_library(
        r#"pub fn seen() {}
         pub fn unseen() {}
         #[test] fn sound() { seen() }
         #[test] fn damaging() {
             let exe = std::env::current_exe().unwrap();
             let mut folders = exe.ancestors().map(|it| it.join("control"));
             let record = folders.find(|it| it.is_dir()).unwrap().join(std::env::var("MUTARE_CONTROL").unwrap());
             let mut bytes = std::fs::read(&record).unwrap();
             *bytes.last_mut().unwrap() = 7;
             std::fs::write(record, bytes).unwrap();
         }"#,
    );
    scratch
        .mutare("run project")
        .exits(0)
        .says("is damaged")
        .prints("Coverage: functions unmeasured");
    assert_eq!(sightings(&scratch.report("mutare.out")), "seen f:+\nunseen f:(doubtful)\n");
}

#[test]
fn a_diff_keeps_the_points_that_touch_its_lines() {
    let scratch = Scratch::of_library(
        "pub fn changed(a: bool) -> char {\nif a { return 'a' }\n'b'\n}\npub fn other() {}\n\
         #[test] fn it() { changed(true); other() }\n",
    );
    scratch.write("diff", "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -3 +3 @@\n-'c'\n+'b'\n");
    scratch.mutare("run project --in-diff diff").exits(0).prints("MC/DC not applicable");
    assert_eq!(sightings(&scratch.report("mutare.out")), "changed f:+ s:-\n");
}
