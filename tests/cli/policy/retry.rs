//! `--mutant` and `--only-survivors`.

use super::{LIBRARY, distinct, edit, list, mutants, text};
use crate::support::Scratch;

const LIB: &str = "project/src/lib.rs";

#[test]
fn survivors_can_be_retried_again_and_again_and_the_whole_report_is_kept() {
    let scratch = Scratch::of_library(LIBRARY);
    scratch.write("project/mutare.toml", "thresholds = { score = 100, no_coverage = 0 }");
    scratch
        .mutare("run project --only-survivors")
        .exits(2)
        .says("needs the report of an earlier run");
    scratch.mutare("run project").exits(1);
    let whole = scratch.report("mutare.out");
    let is_open = |verdict| ["survived", "no_coverage"].contains(&verdict);
    let open: Vec<_> =
        mutants(&whole).filter(|it| is_open(text(it, "verdict"))).map(|it| &it["id"]).collect();
    let boundary = text(mutants(&whole).find(|it| it["replacement"] == "<=").unwrap(), "id");

    scratch.mutare("run project --mutant ffffffffffff").exits(2).says("no mutant in scope");
    assert_eq!(scratch.report("mutare.out"), whole);

    scratch.write(
        "project/tests/more.rs",
        "#[test] fn ten() { assert!(subject::small(9) && !subject::small(10)); }",
    );
    let ran = scratch.mutare(&format!("run project --mutant {}", &boundary[..8])).exits(0);
    ran.prints("Only a retry of 1 mutant, not the whole project");
    let report = scratch.report("mutare.out");
    assert_eq!(
        (distinct(&report, "id"), distinct(&report, "verdict")),
        (boundary.into(), "killed".into())
    );
    assert_eq!(report["scope"]["mutants"][0], boundary);

    for _ in 0..2 {
        scratch.mutare("run project --only-survivors").exits(0);
        let report = scratch.report("mutare.out");
        assert_eq!(Vec::from_iter(mutants(&report).map(|it| &it["id"])), open);
        assert_eq!(distinct(&report, "verdict"), "killed no_coverage");
        assert_eq!(scratch.report("mutare.out/before-retry"), whole);
    }
    edit(&scratch, LIB, "n == 3", "n > 3");
    scratch.mutare("run project --only-survivors").exits(0).says("their code has changed");

    scratch.write("empty.diff", "");
    scratch.mutare("run project --in-diff empty.diff").exits(0);
    assert!(!scratch.path("mutare.out/before-retry/report.cbor").exists());
    scratch.mutare("run project --only-survivors").exits(0).prints("not applicable");
}

#[test]
fn the_start_of_an_id_must_name_one_mutant() {
    let scratch = Scratch::of_library(LIBRARY);
    let all = list(&scratch, "project");
    let firsts: Vec<_> = mutants(&all).map(|mutant| &text(mutant, "id")[..1]).collect();
    let shared = firsts.iter().find(|it| firsts.iter().filter(|other| other == it).count() > 1);
    scratch
        .mutare(&format!("list project --mutant {}", shared.unwrap()))
        .exits(2)
        .says("give more");
}
