//! Which points the survey finds, with nothing built.

use mutare_schema::{Dimension, Layout};

use crate::metamutant::{Blueprint, render_files};
use crate::tests::survey;

/// The text of each point, once even if it has two outcomes.
fn found(source: &str, dimension: Dimension) -> Vec<&str> {
    let map = survey(&[("lib.rs", source)]).map;
    let points = map.points().filter(|it| it.dimension == dimension && it.outcome != Some(false));
    points.map(|it| &source[it.place.start as usize..it.place.end as usize]).collect()
}

#[test]
fn only_code_that_runs_has_points() {
    let source = "const A: bool = B && C; static D: fn() = || d(); type E = [u8; { e(); 1 }];
        trait F { fn f(); fn g() {} } #[test] fn h() { h() }
        fn i() { let j; ; struct K; fn l() { assert!(n && o) } #[cfg(test)] p(); #[cfg(unix)] const { q() } }";
    assert_eq!(found(source, Dimension::Statements), ["d()", "const { q() }", "assert!(n && o)"]);
    assert_eq!(found(source, Dimension::Functions).len(), 3);
    assert_eq!(found(source, Dimension::Decisions), [""; 0]);
}

#[test]
fn a_decision_is_split_at_each_operator_that_short_circuits() {
    let source = "fn f() { if !(a || (b)) && !c & d && g(h || i) {} while true {} if !cfg!(j) {}
        let K = l else { return }; match m { N if o => {} _ => p } }";
    let conditions = ["a", "b", "!c & d", "g(h || i)", "h", "i", "let K = l", "o"];
    assert_eq!(found(source, Dimension::Conditions), conditions);
    assert_eq!(found(source, Dimension::Decisions).len(), 4);
    assert_eq!(found(source, Dimension::Arms), ["N if o => {}", "_ => p"]);
}

#[test]
fn code_that_starts_with_a_switch_needs_no_call_of_its_own() {
    let source =
        "fn f(a: u8) -> u8 { let b = a + a; if a < b { g(); b - a } else { h(a, b * b) } }";
    let catalog = survey(&[("lib.rs", source)]);
    let blueprint = Blueprint::of_layout(&catalog, &Layout::default());
    let text = &render_files(&catalog, &blueprint)[0].string;
    assert_eq!(catalog.map.point_count(), 13);
    let cells = catalog.map.mutants.len()..catalog.map.mutants.len() + 13;
    assert!(!cells.into_iter().any(|cell| text.contains(&format!("reach({cell})"))), "{text}");
}
