//! A document names exactly the features that it uses.

use std::fmt::Debug;
use std::num::NonZero;

use crate::document::{Header, seal};
use crate::samples::{self, manifest, manifest_with_points};
use crate::{
    Digest, Dimension, Document, Fixed, Kind, Measure, Ordinal, Reason, Route, ScoutResult, Shard,
    SkipReason, SkippedFile, TestIndex, Threshold, Trap, Verdict, Wildcard,
};

#[track_caller]
fn check<D: Document + PartialEq + Debug>(
    mut document: D,
    change: impl Fn(&mut D),
    features: &str,
) {
    change(&mut document);
    let bytes = document.encode();
    let (_, _, _, requires, ..): (
        String,
        String,
        u32,
        Vec<String>,
        ciborium::Value,
        ciborium::Value,
    ) = ciborium::from_reader(&bytes[..]).unwrap();
    assert_eq!(requires.join(" "), features);
    assert_eq!(super::golden::skip_canonical(&bytes), Some(&[][..]));
    assert_eq!(Kind::of(&bytes), Ok(D::KIND));
    assert_eq!(D::decode(&bytes).unwrap(), document);

    let content = &bytes[Header::read(&bytes).unwrap().length..bytes.len() - 34];
    let error = D::decode(&seal([&Header::write(D::KIND, &[]), content].concat())).unwrap_err();
    assert_eq!(error.to_string(), "field `requires` does not name exactly the features in use");
}

#[test]
fn points_need_coverage() {
    let with_points = manifest_with_points(5);
    check(samples::plan(&manifest(5), 2), |it| it.layout.unprobed = [3].into(), "coverage");
    check(samples::plan(&with_points, 2), |_| {}, "coverage");
    check(samples::partial(&with_points, Shard::new(1, 2).unwrap()), |_| {}, "coverage");
    check(samples::report(&with_points), |_| {}, "coverage");
    check(with_points, |_| {}, "coverage");
}

#[test]
fn calls_and_traps_need_calls() {
    let with_points = manifest_with_points(2);
    let place = with_points.map.points[1].statements[0];
    check(with_points.clone(), |it| it.map.points[1].calls = vec![place], "calls coverage");
    check(
        with_points,
        |it| it.map.points[1].traps = vec![(place, Trap::Check), (place, Trap::Raise)],
        "calls coverage",
    );
    for (dimension, features) in [
        (Dimension::Mcdc, "policy"),
        (Dimension::Calls, "calls policy"),
        (Dimension::Traps, "calls policy"),
    ] {
        let threshold = Threshold {
            group: None,
            limit: "50".parse().unwrap(),
            measure: Measure::Coverage(dimension),
        };
        check(manifest(1), |it| it.policy.thresholds = vec![threshold.clone()], features);
    }
}

#[test]
fn the_reason_equivalent_is_a_feature() {
    let (partial, excluded) =
        (samples::partial(&manifest(2), Shard::WHOLE), Verdict::Excluded(Reason::Equivalent));
    check(partial, |it| it.verdicts[1].1 = excluded, "equivalent");
    check(manifest(1), |it| it.policy.mutate = [Reason::Equivalent].into(), "equivalent");
}

#[test]
fn settings_and_the_verdicts_that_they_give_need_policy() {
    check(manifest(1), |it| it.policy.quarantine = [Wildcard("slow".into())].into(), "policy");
    check(manifest(1), |it| it.policy.together = [Wildcard("slow".into())].into(), "policy");
    check(manifest(1), |it| it.policy.mutate = [Reason::MacroInput].into(), "policy");
    for excluded in [Reason::Policy, Reason::InlineSkip, Reason::MacroInput].map(Verdict::Excluded)
    {
        let (plan, partial) =
            (samples::plan(&manifest(2), 2), samples::partial(&manifest(2), Shard::WHOLE));
        check(plan, |it| it.routes[1] = Route::Settled(excluded), "policy");
        check(partial, |it| it.verdicts[1].1 = excluded, "policy");
    }
    let mut strict = manifest(1);
    strict.policy.strict_score = true;
    let exclude = |report: &mut crate::Report| {
        report.verdicts[0] = Verdict::Excluded(Reason::MacroInput);
        report.totals = crate::Totals::of(&report.verdicts);
    };
    check(samples::report(&manifest(2)), exclude, "policy");
    check(samples::report(&strict), exclude, "policy strict_score");
    strict.policy.inline_skips = true;
    check(samples::report(&strict), exclude, "policy strict_score");
}

#[test]
fn each_shortcut_needs_a_feature_of_its_own() {
    let (plan, notes) = (samples::plan(&manifest(2), 2), samples::notes(&manifest(2)));
    let lead = ScoutResult {
        killer: Some(TestIndex(1)),
        micros: 5,
        mutant: Ordinal(1),
        passed: vec![TestIndex(0)],
    };
    check(plan.clone(), |it| it.leads = vec![lead.clone()], "leads");
    check(plan.clone(), |it| it.build = Some(1), "bundle");
    let nearest =
        crate::NearestTests { alike: true, tests: vec![TestIndex(1)], mutant: Ordinal(0) };
    check(plan.clone(), |it| it.nearest = vec![nearest.clone()], "nearest");
    check(plan, |it| it.alike = vec![(Ordinal(0), 2), (Ordinal(1), 1)], "alike");
    check(notes.clone(), |it| it.reused = [Ordinal(1)].into(), "reuse");
    check(notes.clone(), |it| it.again = [("why".into(), vec![Ordinal(1)])].into(), "reuse");
    check(notes, |it| it.attempts[1].alike = NonZero::new(1), "alike");
}

#[test]
fn permissions_and_a_strict_score_are_settings_with_features_of_their_own() {
    check(manifest(1), |it| it.policy.writable = ["~/a".into()].into(), "permissions policy");
    check(manifest(1), |it| it.policy.pass_env = ["A".into()].into(), "permissions policy");
    check(manifest(1), |it| it.policy.strict_score = true, "policy strict_score");
}

#[test]
fn source_that_is_left_out_needs_skipped() {
    let file = SkippedFile { file: samples::path("a.py"), reason: SkipReason::NotUtf8 };
    check(manifest(1), |it| it.map.skipped = vec![file.clone()], "skipped");
    check(manifest(1), |it| it.map.unselected = vec!["member".into()], "skipped");
}

#[test]
fn what_a_job_learns_of_its_tests_needs_traces_or_flaky() {
    let plan = || samples::plan(&manifest(2), 2);
    check(plan(), |it| it.tests[0].trace = Some(Digest::of_content(b"")), "traces");
    check(plan(), |it| it.tests[1].varies = true, "traces");
    check(plan(), |it| it.tests[0].fixed = Fixed::Randomness, "traces");
    check(plan(), |it| it.tests[0].variables = ["A".into()].into(), "traces");
    let partial = samples::partial(&manifest(2), Shard::WHOLE);
    check(partial, |it| it.flaky = ["a".into()].into(), "flaky");
}
