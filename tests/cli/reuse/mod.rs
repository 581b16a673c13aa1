//! Verdicts that are taken over from an earlier run.

mod inputs;
mod manifests;
mod random_edits;
mod source;
mod stores;

use crate::support::{Ran, Scratch};

/// Only a mutant leads the test into `fallback`, and `far` has nothing to do with either.
const TRAP: &str = "pub fn pick(on: bool) -> u8 { if on { 1 } else { fallback() } }
    pub fn fallback() -> u8 { 1 }
    pub fn far() -> bool { true }
    #[test] fn picks() { assert_eq!(pick(true), 1) }
    #[test] fn goes_far() { assert!(far()) }";

fn library(code: &str) -> Scratch {
    Scratch::of_library(code).reusing()
}

/// The mutant of `pick` survives while `condition` is false.
fn asking(condition: &str) -> Scratch {
    library(&TRAP.replace("u8 { 1 }", &format!("u8 {{ 1 + u8::from({condition}) }}")))
}

/// Runs in the kept sandbox, and checks the report against that of a new one.
#[track_caller]
fn run_again(scratch: &Scratch, options: &str) -> Ran {
    let ran = scratch.mutare(&format!("run project -v {options}")).exits(0);
    assert_like_a_cold_run(scratch, options);
    ran
}

#[track_caller]
fn assert_like_a_cold_run(scratch: &Scratch, options: &str) {
    scratch.mutare(&format!("run project --fresh --out cold {options}")).exits(0);
    let [warm, cold] =
        ["mutare.out", "cold"].map(|out| crate::support::table(&scratch.report(out)));
    assert_eq!(warm, cold);
    scratch.assert_same_report("mutare.out", "cold");
}

/// How many verdicts the run said it reused, and how many it left to measure.
#[track_caller]
fn counts(ran: &Ran) -> (usize, usize) {
    let said = ran.stderr.lines().find_map(|it| it.strip_prefix("reused ")).expect(&ran.stderr);
    let first = |text: &str| text.split(' ').next().unwrap().parse().unwrap_or(0);
    (first(said), first(said.split_once("; ").unwrap().1))
}

fn has_built(ran: &Ran) -> bool {
    ran.stderr.contains("Building")
}

#[track_caller]
fn edit(scratch: &Scratch, file: &str, old: &str, new: &str) {
    let text = String::from_utf8(scratch.read(file)).unwrap();
    assert!(text.contains(old), "{text}");
    scratch.write(file, text.replacen(old, new, 1));
}

/// What `show` prints of the first mutant of this item with this replacement.
#[track_caller]
fn shown(scratch: &Scratch, item: &str, replacement: &str) -> String {
    let report = scratch.report("mutare.out");
    let mut mutants = report["mutants"].as_array().unwrap().iter();
    let mutant = mutants.find(|it| it["item"] == item && it["replacement"] == replacement).unwrap();
    scratch.mutare(&format!("show {}", mutant["id"].as_str().unwrap())).exits(0).stdout
}
