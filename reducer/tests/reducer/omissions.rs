//! What a run left out, in its judgement and in its views.

use std::collections::BTreeSet;

use mutare_reducer::{Format, judge, write_json};
use mutare_schema::Verdict::{Killed, Unmeasured};
use mutare_schema::samples::{self, path};
use mutare_schema::{
    ChangedLines, Demands, Dimension, Exit, Measure, Report, Sighting, SkipReason, SkippedFile,
};
use serde_json::{Value, json};

use crate::showcase::{glob, threshold};
use crate::{all, coloured, raw, view, write_terminal};

/// By one threshold, of the project or of the files of a glob.
fn judged(mut report: Report, paths: Option<&str>, measure: Measure) -> (Exit, String) {
    let policy = &mut report.manifest.policy;
    policy.groups = paths.map(|it| ("g".into(), vec![glob(it)])).into_iter().collect();
    policy.thresholds = vec![threshold(paths.map(|_| "g"), measure, "0")];
    policy.min_score = None;
    let judgement = judge(&report, Demands::default());
    (judgement.exit(), judgement.to_string())
}

fn skipping(reasons: &[SkipReason]) -> Report {
    let mut report = all(1, Killed);
    let skipped = |(name, reason): (char, &SkipReason)| SkippedFile {
        file: path(&format!("old/{name}.rs")),
        reason: reason.clone(),
    };
    report.manifest.map.skipped = ('a'..).zip(reasons).map(skipped).collect();
    (report.manifest.policy.files, report.manifest.policy.exclude) = Default::default();
    report
}

#[test]
fn a_skipped_file_fails_each_threshold_that_counts_it() {
    let report = skipping(&[SkipReason::NotUtf8, SkipReason::Ignored]);
    let line =
        "the minimum score of 0% is not met: old/a.rs is not UTF-8; convert it, or exclude it";
    assert_eq!(judged(report.clone(), None, Measure::Score), (Exit::Threshold, line.into()));
    assert_eq!(judged(report.clone(), Some("old"), Measure::Score).0, Exit::Threshold);
    assert_eq!(judged(report.clone(), Some("src"), Measure::Score).0, Exit::Success);

    let json: Value = raw(|out| write_json(&report, out)).parse().unwrap();
    assert_eq!(json["skipped"][0], json!({"file": "old/a.rs", "reason": "not_utf8"}));
    assert_eq!(json["thresholds"][0]["value"], Value::Null);
    let incomplete = Report::new(report.manifest, vec![Unmeasured]);
    assert_eq!(judged(incomplete, None, Measure::Score).0, Exit::Incomplete);
}

#[test]
fn skipped_files_are_shown_with_what_to_do() {
    use SkipReason::*;
    let member = InPackage("member".into());
    let one = view(Format::Markdown, &skipping(&[Ignored]), |_| None, None);
    assert!(one.contains("Not measured: 1 skipped file,"), "{one}");
    let mut report = skipping(&[NotUtf8, TooLarge, Unreadable, Ignored, BehindLink, member]);
    let terminal = coloured(|out| write_terminal(&report, |_| None, out));
    let (_, list) = terminal.split_once("‹b›Skipped").unwrap();
    insta::assert_snapshot!(list.split_inclusive('\n').take(10).collect::<String>());

    report.manifest.map.unselected.push("member".into());
    let scope = "Only some files, not the whole project. \
                 Not measured: 6 skipped files, listed in report.json.";
    assert!(view(Format::Markdown, &report, |_| None, None).contains(scope));
}

#[test]
fn a_retry_fails_unless_it_finds_all_of_its_mutants_and_has_one() {
    for (asked, found, exit) in
        [(0, 0, Exit::Threshold), (2, 1, Exit::Threshold), (1, 1, Exit::Success)]
    {
        let mut report = all(found, Killed);
        let ids = samples::manifest(asked).map.mutants.into_iter().map(|it| it.id);
        report.manifest.policy.only = Some(ids.collect());
        let (actual, line) = judged(report, None, Measure::Score);
        assert_eq!((actual, line.contains("no mutant to retry")), (exit, exit != Exit::Success));
    }
}

#[test]
fn coverage_that_nothing_recorded_meets_no_threshold() {
    let [arms, functions] = [Dimension::Arms, Dimension::Functions].map(Measure::Coverage);
    let mut text = all(1, Killed);
    text.manifest.artifact.language = "text".into();
    let line = "the minimum coverage of functions of 0% is not met: this run cannot measure it";
    assert_eq!(judged(text, None, functions), (Exit::Threshold, line.into()));

    let mut manifest = samples::manifest_with_points(2);
    manifest.map.points.iter_mut().for_each(|routine| routine.arms.clear());
    let mut report = samples::report(&manifest);
    report.points.fill(Sighting::NotInstrumented);
    assert_eq!(judged(report.clone(), None, functions).0, Exit::Threshold);
    assert_eq!(judged(report.clone(), None, arms).0, Exit::Success);
    assert_eq!(judged(report.clone(), Some("elsewhere"), functions).0, Exit::Success);
    report.points[0] = Sighting::Hit;
    assert_eq!(judged(report.clone(), None, functions).0, Exit::Success);
    report.points.fill(Sighting::NotCompiled);
    assert_eq!(judged(report, None, functions).0, Exit::Success);
}

#[test]
fn each_way_to_narrow_a_run_has_a_sarif_category_of_its_own() {
    let category = |narrow: fn(&mut Report)| {
        let mut report = skipping(&[]);
        narrow(&mut report);
        let sarif: Value = view(Format::Sarif, &report, |_| None, None).parse().unwrap();
        sarif["runs"][0]["automationDetails"]["id"].as_str().map(str::to_owned)
    };
    assert_eq!(category(|_| {}), None);
    let narrowed = [
        category(|it| it.manifest.policy.only = Some([].into())),
        category(|it| it.manifest.policy.lines = Some(ChangedLines::default())),
        category(|it| it.manifest.policy.files = ["a".into()].into()),
        category(|it| it.manifest.policy.files = ["b".into()].into()),
        category(|it| it.manifest.map.unselected = vec!["a".into()]),
    ]
    .map(Option::unwrap);
    let kinds = narrowed.each_ref().map(|it| it.rsplit_once('-').unwrap().0);
    assert_eq!(kinds.join(" "), "mutare-retry mutare-diff mutare-part mutare-part mutare-part");
    assert_eq!(BTreeSet::from(narrowed).len(), 5);
}

#[test]
fn a_strict_score_is_no_setting_to_show() {
    let mut report = all(1, Killed);
    report.manifest.policy.strict_score = true;
    let page = view(Format::Html, &report, |_| None, None);
    assert!(page.contains("min_score") && !page.contains("strict_score"));
}
