//! The thresholds that a policy and a command line give together.

use crate::{Demands, Measure, Policy, Threshold};

/// Each threshold is spelt `group:measure=limit`, with no group for the project.
fn policy(min_score: &str, thresholds: &str) -> Policy {
    let threshold = |text: &str| {
        let [group, measure, limit] = text.split([':', '=']).collect::<Vec<_>>()[..] else {
            panic!("{text}")
        };
        Threshold {
            group: Some(group.to_owned()).filter(|it| !it.is_empty()),
            limit: limit.parse().unwrap(),
            measure: Measure::all().find(|it| it.code() == measure).unwrap(),
        }
    };
    let thresholds = thresholds.split_whitespace().map(threshold).collect();
    Policy { min_score: min_score.parse().ok(), thresholds, ..Policy::default() }
}

fn demands(min_score: &str, max_no_coverage: &str) -> Demands {
    Demands { min_score: min_score.parse().ok(), max_no_coverage: max_no_coverage.parse().ok() }
}

#[track_caller]
fn check(given: &Policy, extra: Demands, expected: &str) {
    assert_eq!(given.thresholds_with(extra), policy("", expected).thresholds);
}

#[test]
fn a_score_limits_the_mutants_with_no_coverage_unless_they_have_a_limit() {
    for (min_score, written, implied) in [
        ("80", "", ":no_coverage=20"),
        ("100", "a:score=62.5", ":no_coverage=0 a:no_coverage=37.5"),
        ("", "a:arms=5 a:score=0", "a:no_coverage=100"),
        ("80", ":no_coverage=50 a:score=90", ""),
        ("80", "a:score=90 a:no_coverage=50", ":no_coverage=20"),
        ("", "a:score=90 b:no_coverage=50", "a:no_coverage=10"),
        ("", ":arms=5", ""),
    ] {
        let mut policy = policy(min_score, written);
        policy.demand(Demands::default());
        assert_eq!(policy.strict_score, !min_score.is_empty() || written.contains("score"));
        let score = if min_score.is_empty() { "".into() } else { format!(":score={min_score}") };
        check(&policy, Demands::default(), &format!("{score} {written} {implied}"));
    }
}

#[test]
fn a_run_without_a_strict_score_gets_it_only_from_the_command_line() {
    let lenient = policy("80", "a:score=90");
    check(&lenient, Demands::default(), ":score=80 a:score=90");
    check(&lenient, demands("70", ""), ":score=80 a:score=90 :no_coverage=20");
}

#[test]
fn a_later_command_line_loosens_no_written_limit() {
    let written = policy("", "a:no_coverage=1 :no_coverage=10");
    check(&written, demands("", "30"), "a:no_coverage=1 :no_coverage=10");
    check(&written, demands("", "5"), "a:no_coverage=1 :no_coverage=5");
    check(&policy("50", ""), demands("80", "30"), ":score=80 :no_coverage=30");
}

#[test]
fn a_runs_own_command_line_replaces_the_projects_limits() {
    let mut written = policy("95", "a:no_coverage=1 :no_coverage=10");
    written.demand(demands("80", "30"));
    check(&written, Demands::default(), ":score=80 :no_coverage=30 a:no_coverage=1");
}
