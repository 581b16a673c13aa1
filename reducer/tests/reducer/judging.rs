//! Thresholds and exclusions.

use mutare_reducer::{CheckResult, exclusions, judge, scope};
use mutare_schema::Verdict::{Killed, NoCoverage, Survived, Unmeasured, Unviable};
use mutare_schema::samples::{self, manifest, path};
use mutare_schema::{
    ChangedLines, Demands, Dimension, Exclusion, Exit, InlineSkip, Manifest, Measure, Ordinal,
    Policy, Report, Sighting, Verdict, Wildcard,
};

use crate::showcase::{self, glob, threshold};

fn judged(mut report: Report, measure: Measure, limit: &str) -> (Exit, String) {
    report.manifest.policy.min_score = None;
    report.manifest.policy.thresholds = vec![threshold(None, measure, limit)];
    let judgement = judge(&report, Default::default());
    (judgement.exit(), judgement.to_string())
}

fn report(verdicts: &[Verdict]) -> Report {
    Report::new(manifest(verdicts.len()), verdicts.to_vec())
}

#[test]
fn the_higher_minimum_is_judged_exactly() {
    // The policy asks for 50%.
    let judged = |verdicts: &[Verdict], extra: &str| {
        judge(
            &report(verdicts),
            Demands { min_score: extra.parse().ok(), max_no_coverage: "100".parse().ok() },
        )
    };
    assert_eq!(judged(&[Killed, Survived], "").exit(), Exit::Success);
    assert_eq!(judged(&[Killed, Survived, Survived], "10").exit(), Exit::Threshold);
    assert_eq!(judged(&[Killed, Killed, Survived], "66.666").exit(), Exit::Success);
    assert_eq!(judged(&[Killed, Killed, Survived], "66.667").exit(), Exit::Threshold);
    assert_eq!(judged(&[Killed, Unmeasured], "0").exit(), Exit::Incomplete);
    assert_eq!(judged(&[NoCoverage], "100").checks[0].outcome, CheckResult::NotApplicable);
}

#[test]
fn a_value_has_the_decimals_that_show_its_side_of_the_limit() {
    let sentence = |limit| judged(report(&[Killed, Killed, Survived]), Measure::Score, limit).1;
    for (limit, expected) in [
        ("50", "66.6% meets the minimum of 50%"),
        ("66.6", "66.66% meets the minimum of 66.6%"),
        ("66.667", "66.666% is below the minimum of 66.667%"),
        ("66.66666666666666", "66.666666666666666% meets the minimum of 66.66666666666666%"),
        ("66.666666666666666", "66.666666666666666% meets the minimum of 66.666666666666666%"),
    ] {
        assert_eq!(sentence(limit), format!("the score of {expected}"));
    }
}

#[test]
fn the_share_with_no_coverage_has_a_maximum() {
    let judged = |verdicts: &[_], limit| judged(report(verdicts), Measure::NoCoverage, limit);
    let quarter = [Killed, Survived, Survived, NoCoverage, Unviable];
    let met = "the share with no coverage of 25% meets the maximum of 25%";
    assert_eq!(judged(&quarter, "25"), (Exit::Success, met.into()));
    assert_eq!(judged(&quarter, "30").0, Exit::Success);
    assert_eq!(judged(&quarter, "24.9").0, Exit::Threshold);
    let none =
        "the maximum share with no coverage of 0% is not applicable: no mutant could be tested";
    assert_eq!(judged(&[Unviable], "0"), (Exit::Success, none.into()));
}

#[test]
fn a_dimension_with_a_doubtful_point_meets_no_threshold() {
    let arms = Measure::Coverage(Dimension::Arms);
    let none = "the minimum coverage of arms and clauses of 1% is not applicable: there are none";
    assert_eq!(judged(report(&[Killed]), arms, "1"), (Exit::Success, none.into()));
    let mut report = samples::report(&samples::manifest_with_points(1));
    report.points[2] = Sighting::Doubtful;
    let doubt = "the minimum coverage of arms and clauses of 1% is not met: not all is measured";
    assert_eq!(judged(report, arms, "1"), (Exit::Incomplete, doubt.into()));
}

#[test]
fn a_judgement_is_a_line_for_each_threshold() {
    insta::assert_snapshot!(judge(&showcase::complete(), Default::default()));
    for (verdict, exit, line) in [
        (Survived, Exit::Success, "no threshold is set"),
        (Unmeasured, Exit::Incomplete, "an incomplete report meets no threshold"),
    ] {
        let mut report = report(&[verdict]);
        report.manifest.policy.min_score = None;
        let judgement = judge(&report, Default::default());
        assert_eq!((judgement.exit(), judgement.to_string()), (exit, line.into()));
    }
}

#[test]
fn a_narrowed_run_calls_an_exclusion_stale_only_if_its_path_is_gone() {
    let exclusion = |item: &str, path: Option<&str>| Exclusion {
        item: Some(Wildcard(item.into())),
        path: path.map(glob),
        ..Exclusion::default()
    };
    let mut narrowed = manifest(1);
    narrowed.policy.exclusions = vec![
        exclusion("*", None),
        exclusion("other", None),
        exclusion("other", Some("lib.rs")),
        exclusion("*", Some("gone.rs")),
    ];
    let mut whole = narrowed.clone();
    (whole.policy.files, whole.policy.exclude) = Default::default();
    let stale = |it: &Manifest| Vec::from_iter(exclusions(it).iter().map(|it| it.is_stale));
    assert_eq!(stale(&narrowed), [false, false, false, true]);
    assert_eq!(stale(&whole), [false, true, true, true]);
}

#[test]
fn an_inline_skip_holds_its_start_and_not_its_end() {
    let mut manifest = manifest(3);
    let [start, end] = [1, 2].map(|at| manifest.map.mutants[at].start);
    let skip = |file| InlineSkip { end, file: path(file), line: 1, note: "".into(), start };
    manifest.map.skips = vec![skip("src/lib.rs"), skip("src/other.rs")];
    let [used, stale] = &exclusions(&manifest)[..] else { panic!() };
    assert_eq!(
        (&used.mutants[..], used.is_stale, used.rule.note()),
        (&[Ordinal(1)][..], false, None)
    );
    assert!(stale.is_stale);
}

#[test]
fn a_scope_counts_its_mutants_and_lines() {
    let only = Some(manifest(2).map.mutants.iter().map(|mutant| mutant.id).collect());
    let lines = Some(ChangedLines::new([(path("a"), [1, 2, 3, 9].into())].into()));
    assert_eq!(
        scope(&Policy { only, lines, ..Policy::default() }).unwrap(),
        "Only a retry of 2 mutants within 4 changed lines in 1 file, not the whole project"
    );
    assert_eq!(scope(&manifest(0).policy), None);
}

#[test]
fn a_group_counts_the_files_of_any_of_its_paths() {
    let mut report = report(&[Survived]);
    let policy = &mut report.manifest.policy;
    policy.groups = [("g".into(), vec![glob("elsewhere"), glob("src")])].into();
    (policy.min_score, policy.thresholds) = (None, vec![threshold(Some("g"), Measure::Score, "1")]);
    assert_eq!(judge(&report, Default::default()).exit(), Exit::Threshold);
}
