//! Points, sightings and witnesses.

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
fn a_decision_is_written_as_numbers_and_an_evaluation_as_letters() {
    let place = "[1,1,0,1]";
    let json = format!("[{place},[[{place},3,2],[{place},3,0],[{place},1,0]]]");
    assert_eq!(serde_json::to_string(&diamond()).unwrap(), json);
    assert_eq!(serde_json::from_str::<Decision>(&json).unwrap(), diamond());
    assert_eq!(serde_json::to_string(&witness("T-T", "FF-")).unwrap(), r#"["T-T","FF-"]"#);
    let error = Evaluation::try_from("Tx".to_owned()).unwrap_err();
    assert_eq!(error, "an evaluation holds 'x', which is not T, F or -");
}

#[test]
fn a_decision_has_an_outcome_only_for_the_ways_through_it() {
    for (way, outcome) in [
        ("T-T", Some(true)),
        ("FTF", Some(false)),
        ("TTT", None),
        ("T--", None),
        ("FF", None),
        ("FF--", None),
    ] {
        assert_eq!(diamond().outcome(&witness(way, way).0), outcome, "{way}");
    }
    assert_eq!((diamond().point_count(), diamond().points().count()), (11, 11));
}

#[test]
fn each_dimension_has_its_own_denominator() {
    let report = samples::report(&manifest_with_points(4));
    let figures = report.coverage().iter().map(|(_, it)| (it.hit, it.total(), it.excluded));
    let expected =
        [(2, 3, 1), (2, 3, 1), (2, 3, 1), (3, 6, 2), (3, 6, 2), (1, 3, 1), (0, 0, 0), (0, 0, 0)];
    assert_eq!(figures.collect::<Vec<_>>(), expected);
    assert_eq!(Tally::default().ratio(), None);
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
    let (statement, decision_true, decision_false, condition_false, mcdc) = (1, 3, 4, 6, 7);
    let witnessed = |if_true, if_false| Sighting::Witnessed(Box::new(witness(if_true, if_false)));
    let in_decision = |problem| format!("holds {problem} in the decision at src/lib.rs:2:5");
    let (misplaced, unseen) =
        ("for another point what only MC/DC can have", "a witness with outcomes that were not hit");
    for (position, forged, problem) in [
        (mcdc, Sighting::Hit, in_decision("MC/DC with no witness")),
        (mcdc, witnessed("T", "T"), in_decision("a witness that shows no effect")),
        (condition_false, Sighting::Missed, in_decision(unseen)),
        (decision_true, Sighting::Missed, in_decision(unseen)),
        (decision_false, Sighting::OverLimit, in_decision(misplaced)),
        (condition_false, Sighting::OverLimit, in_decision(misplaced)),
        (statement, witnessed("T", "F"), format!("holds {misplaced}")),
    ] {
        let mut report = samples::report(&manifest_with_points(1));
        report.points[position] = forged;
        let error = Report::decode(&report.encode()).unwrap_err().to_string();
        assert_eq!(error, format!("field `points` {problem}"));
    }
    let mut report = samples::report(&manifest_with_points(1));
    report.points.pop();
    let error = report.validate().unwrap_err().to_string();
    assert_eq!(error, "field `points` does not have one entry for each point");
}

#[test]
fn a_witness_needs_just_the_outcomes_of_its_two_ways_to_be_hit() {
    let routine =
        Routine { decisions: vec![diamond()], ..Routine::new(samples::path("a"), "f".into()) };
    let is_accepted = |marks: &str| {
        let sighting = |mark| match mark {
            'x' => Some(Sighting::Hit),
            'w' => Some(Sighting::Witnessed(Box::new(witness("T-T", "FF-")))),
            '.' => Some(Sighting::Missed),
            _ => None,
        };
        let sightings: Vec<_> = marks.chars().filter_map(sighting).collect();
        coverage::check_sightings([&routine].into_iter(), &sightings).is_ok()
    };
    assert!(is_accepted("xx xxw .x. x.."));
    assert!(!is_accepted("xx xxw x.. x.."));
    assert!(!is_accepted("xx xxw .x. .x."));
}

#[test]
fn a_decision_that_loops_is_refused() {
    assert!(diamond().is_sound());
    for earlier_or_itself in [1, 2] {
        let mut decision = diamond();
        decision.conditions[2].if_false = Next::Condition(earlier_or_itself);
        assert!(!decision.is_sound());
    }
}

#[test]
fn sightings_and_dimensions_print_as_they_are_encoded() {
    use Sighting::*;
    for sighting in [Unmeasured, Doubtful, NotCompiled, NotInstrumented, OverLimit, Missed, Hit] {
        assert_eq!(serde_json::to_value(&sighting).unwrap(), sighting.to_string());
    }
    for dimension in <Dimension as strum::VariantArray>::VARIANTS {
        assert_eq!(serde_json::to_value(dimension).unwrap(), dimension.to_string());
    }
    let witnessed = Witnessed(Box::new(witness("T-T", "FF-")));
    assert_eq!(witnessed.to_string(), "witnessed by T-T and FF-");
    assert!(serde_json::to_value(&witnessed).unwrap().get(<&str>::from(&witnessed)).is_some());
}
