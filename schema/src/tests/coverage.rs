//! Points, sightings and witnesses.

use crate::document::{Header, seal};
use crate::samples::{self, manifest_with_points};
use crate::*;

fn witness(if_true: &str, if_false: &str) -> Witness {
    let way = |text: &str| Evaluation::try_from(text.to_owned()).unwrap();
    Witness(way(if_true), way(if_false))
}

/// `(a || b) && c`
fn diamond() -> Decision {
    let place = Place::from([1, 1, 0, 1]);
    let condition = |(if_true, if_false)| Condition { place, if_true, if_false };
    let (yes, no) = (Next::Outcome(true), Next::Outcome(false));
    let (b, c) = (Next::Condition(1), Next::Condition(2));
    Decision { place, conditions: [(c, b), (c, no), (yes, no)].map(condition).into() }
}

#[test]
fn a_witness_changes_one_condition_and_the_outcome() {
    for (position, if_true, if_false, holds) in [
        (0, "T-T", "FF-", true),
        (1, "FTT", "FF-", true),
        (2, "T-T", "T-F", true),
        (0, "FF-", "T-T", false),
        (0, "T-T", "FTT", false),
        (0, "T-T", "FTF", false),
        (2, "T-T", "FTF", false),
        (1, "T-T", "FF-", false),
        (0, "TFT", "FF-", false),
        (0, "T-T-", "FF--", false),
        (0, "T-", "FF", false),
        (3, "T-T", "T-F", false),
    ] {
        let Witness(one, other) = witness(if_true, if_false);
        assert_eq!(diamond().shows_effect(position, &one, &other), holds, "{one} and {other}");
    }
}

#[test]
fn documents_with_points_require_the_feature_and_survive_a_round_trip() {
    fn check<D: Document + PartialEq + std::fmt::Debug>(document: D) {
        let bytes = document.encode();
        let header = Header::write(D::KIND, &[Feature::Coverage]);
        let content = bytes[..bytes.len() - 34].strip_prefix(&header[..]).unwrap();
        assert_eq!(super::golden::skip_canonical(&bytes), Some(&[][..]));
        assert_eq!(D::decode(&bytes).unwrap(), document);
        let unnamed = seal([&Header::write(D::KIND, &[]), content].concat());
        assert!(D::decode(&unnamed).unwrap_err().to_string().starts_with("field `requires`"));
    }
    let manifest = manifest_with_points(5);
    let mut plan = samples::plan(&manifest, 2);
    plan.layout.unprobed.insert(3);
    check(plan);
    check(samples::partial(&manifest, Shard::new(1, 2).unwrap()));
    check(samples::report(&manifest));
    check(manifest);
}

#[test]
fn each_dimension_has_its_own_denominator() {
    let report = samples::report(&manifest_with_points(4));
    let figures = report.coverage(|_| true).iter().map(|(_, it)| (it.hit, it.total(), it.excluded));
    let expected = [(2, 3, 1), (2, 3, 1), (2, 3, 1), (3, 6, 2), (3, 6, 2), (1, 3, 1)];
    assert_eq!(figures.collect::<Vec<_>>(), expected);
    assert_eq!(report.coverage(|_| false)[Dimension::Arms].ratio(), None);
    assert_eq!(Tally { hit: 9, unknown: 1, ..Tally::default() }.ratio(), None);
}

#[test]
fn each_point_is_in_exactly_one_shard() {
    let map = manifest_with_points(5).map;
    let index = map.point_index();
    for count in 1..8 {
        let mut all: Vec<_> = Shard::all(count).flat_map(|shard| index.of_shard(shard)).collect();
        all.sort();
        assert_eq!(all, Vec::from_iter(0..map.points().count()));
    }
}

#[test]
fn sightings_that_cannot_be_true_are_refused() {
    let (statement, condition_false, mcdc) = (1, 6, 7);
    let witnessed = |if_true, if_false| Sighting::Witnessed(Box::new(witness(if_true, if_false)));
    for (position, forged, problem) in [
        (mcdc, Sighting::Hit, "MC/DC with no witness in the decision at src/lib.rs:2:5"),
        (mcdc, witnessed("T", "T"), "a witness that shows no effect"),
        (condition_false, Sighting::Missed, "a witness with outcomes that were not hit"),
        (statement, witnessed("T", "F"), "what only MC/DC can have"),
    ] {
        let mut report = samples::report(&manifest_with_points(1));
        report.points[position] = forged;
        let error = Report::decode(&report.encode()).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn a_decision_that_loops_is_refused() {
    let mut manifest = manifest_with_points(1);
    let mut decision = diamond();
    decision.conditions[2].if_false = Next::Condition(1);
    manifest.map.points[0].decisions.push(decision);
    let error = Manifest::decode(&manifest.encode()).unwrap_err().to_string();
    assert!(error.starts_with("field `map.points`"), "{error}");
}
