//! A report against what an audit measured again.

use std::fmt::Display;

use mutare_schema::{Exit, Ordinal, Point, Report, Sighting, Verdict, printable_inline};

pub struct Audit {
    verdicts: Differences,
    points: Differences,
    point_count: usize,
}

#[derive(Default)]
struct Differences {
    lines: String,
    contradicted: usize,
    /// What the audit could not measure neither confirms the report nor contradicts it.
    unmeasured: usize,
}

impl Audit {
    /// `by_edit` says that the verdicts come from plain edits, which record no points.
    pub fn new(
        report: &Report,
        verdicts: impl IntoIterator<Item = (Ordinal, Verdict)>,
        points: &[Sighting],
        by_edit: bool,
    ) -> Self {
        let points = if by_edit { &[] } else { points };
        Self {
            verdicts: compare_verdicts(report, verdicts, by_edit),
            points: compare_points(report, points),
            point_count: points.len(),
        }
    }

    pub fn exit(&self) -> Exit {
        let both = [&self.verdicts, &self.points];
        if both.iter().any(|it| it.contradicted > 0) {
            Exit::Threshold
        } else if both.iter().any(|it| it.unmeasured > 0) {
            Exit::Incomplete
        } else {
            Exit::Success
        }
    }

    /// Whole lines. `extent` names what was audited, as in `all 9 verdicts of run 3fa9c2d41b07`.
    pub fn describe(&self, extent: &str) -> String {
        let Self { verdicts, points, point_count } = self;
        let outcome = verdicts.outcome().unwrap_or_else(|| "identical:".to_owned());
        let mut text = format!("{}{outcome} {extent}\n{}", verdicts.lines, points.lines);
        text.extend(points.outcome().map(|it| format!("{it} {point_count} coverage points\n")));
        text
    }
}

fn compare_verdicts(
    report: &Report,
    verdicts: impl IntoIterator<Item = (Ordinal, Verdict)>,
    by_edit: bool,
) -> Differences {
    let mut differences = Differences::default();
    for (ordinal, found) in verdicts {
        let (mutant, claimed) = (&report.manifest.map[ordinal], report.verdicts[ordinal.index()]);
        let differs = match (claimed, found) {
            // A plain edit shows only that every test passes, not whether one reaches it.
            (Verdict::NoCoverage, Verdict::Survived) => !by_edit,
            _ => claimed != found,
        };
        if differs {
            let what =
                format!("{}:{}:{} {}", mutant.file, mutant.line, mutant.column, mutant.id.short());
            differences.add(
                &what,
                claimed.in_full(),
                found.in_full(),
                found == Verdict::Unmeasured,
            );
        }
    }
    differences
}

fn compare_points(report: &Report, points: &[Sighting]) -> Differences {
    let mut differences = Differences::default();
    for ((point, claimed), found) in report.points().zip(points) {
        // A point that the report has as unknown claims nothing.
        if claimed != found && !claimed.is_unknown() {
            let Point { dimension, file, place, outcome, .. } = point;
            let outcome = outcome.map(|outcome| format!(" ({outcome})")).unwrap_or_default();
            let what = format!("{file}:{}:{} {dimension}{outcome}", place.line, place.column);
            differences.add(&what, claimed, found, found.is_unknown());
        }
    }
    differences
}

impl Differences {
    fn add(&mut self, what: &str, claimed: impl Display, found: impl Display, is_unknown: bool) {
        let what = printable_inline(what);
        self.lines += &format!("{what}: the report says {claimed}, the audit {found}\n");
        *if is_unknown { &mut self.unmeasured } else { &mut self.contradicted } += 1;
    }

    /// The start of a sentence, or `None` if the report is confirmed.
    fn outcome(&self) -> Option<String> {
        match (self.contradicted, self.unmeasured) {
            (0, 0) => None,
            (0, some) => Some(format!("inconclusive: could not measure {some} of")),
            (some, _) => Some(format!("different: {some} of")),
        }
    }
}
