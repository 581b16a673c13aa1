use mutare_reducer::Audit;
use mutare_schema::Verdict::{Excluded, Killed, NoCoverage, Survived, Unmeasured};
use mutare_schema::{Exit, Ordinal, Reason, Report, Sighting, Verdict, samples};

/// Its mutants are killed, survived and not covered. Its first five points are hit.
fn report() -> Report {
    samples::report(&samples::manifest_with_points(3))
}

/// An audit that finds these verdicts, and the report's points but for these.
fn audit(verdicts: &[Verdict], points: &[(usize, Sighting)], by_edit: bool) -> (Exit, String) {
    let report = report();
    let mut found = report.points.clone();
    points.iter().for_each(|(position, seen)| found[*position] = seen.clone());
    let verdicts = (0..).map(Ordinal).zip(verdicts.iter().copied());
    let audit = Audit::new(&report, verdicts, &found, by_edit);
    (audit.exit(), audit.describe("these"))
}

fn line(mutant: u32, claimed: &str, found: &str) -> String {
    let (line, id) = (3 * mutant + 2, report().manifest.map[Ordinal(mutant)].id.short());
    format!("src/lib.rs:{line}:7 {id}: the report says {claimed}, the audit {found}\n")
}

fn identical() -> (Exit, String) {
    (Exit::Success, "identical: these\n".to_owned())
}

#[test]
fn a_different_verdict_outweighs_an_unmeasured_one() {
    assert_eq!(audit(&[Killed, Survived, NoCoverage], &[], false), identical());
    let unmeasured = line(0, "killed", "unmeasured");
    let text = format!("{unmeasured}inconclusive: could not measure 1 of these\n");
    assert_eq!(audit(&[Unmeasured], &[], false), (Exit::Incomplete, text));
    let excluded = line(1, "survived", "excluded (unsafe)");
    let text = format!("{unmeasured}{excluded}different: 1 of these\n");
    assert_eq!(audit(&[Unmeasured, Excluded(Reason::Unsafe)], &[], false), (Exit::Threshold, text));
}

#[test]
fn plain_edits_confirm_no_coverage_by_surviving_and_judge_no_points() {
    let verdicts = [Killed, Survived, Survived];
    assert_eq!(audit(&verdicts, &[(0, Sighting::Missed)], true), identical());
    let text = line(2, "no_coverage", "survived") + "different: 1 of these\n";
    assert_eq!(audit(&verdicts, &[], false), (Exit::Threshold, text));
}

#[test]
fn a_different_point_outweighs_a_doubtful_one() {
    let start =
        "identical: these\nsrc/lib.rs:1:1 functions: the report says hit, the audit doubtful";
    let text = format!("{start}\ninconclusive: could not measure 1 of 24 coverage points\n");
    assert_eq!(audit(&[], &[(0, Sighting::Doubtful)], false), (Exit::Incomplete, text));
    let missed = "src/lib.rs:2:5 decisions (true): the report says hit, the audit missed";
    let text = format!("{start}\n{missed}\ndifferent: 1 of 24 coverage points\n");
    let points = [(0, Sighting::Doubtful), (3, Sighting::Missed)];
    assert_eq!(audit(&[], &points, false), (Exit::Threshold, text));
}

#[test]
fn a_point_that_the_report_doubts_claims_nothing() {
    let (mut doubting, found) = (report(), report().points);
    doubting.points.fill(Sighting::Doubtful);
    let audit = Audit::new(&doubting, [], &found, false);
    assert_eq!((audit.exit(), audit.describe("these")), identical());
}
