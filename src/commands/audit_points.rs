//! The points of an audited report, against what the audit's own probe saw.

use std::io::{self, Write};

use mutare_schema::{Exit, Point, Report, Sighting, printable_inline};

pub(super) struct PointAudit<'a> {
    /// Each with what the report says and what the audit saw.
    differing: Vec<(Point<'a>, &'a Sighting, &'a Sighting)>,
    all: usize,
}

impl<'a> PointAudit<'a> {
    pub(super) fn new(report: &'a Report, found: &'a [Sighting]) -> Self {
        let both =
            report.points().zip(found).map(|((point, claimed), found)| (point, claimed, found));
        // A doubt claims nothing.
        let differing =
            both.filter(|(_, claimed, found)| claimed != found && !claimed.is_unknown());
        Self { differing: differing.collect(), all: found.len() }
    }

    fn contradicted(&self) -> usize {
        self.differing.iter().filter(|(.., found)| !found.is_unknown()).count()
    }

    /// A difference in either outweighs what is inconclusive.
    pub(super) fn exit(&self, of_verdicts: Exit) -> Exit {
        match of_verdicts {
            _ if self.contradicted() > 0 => Exit::Threshold,
            Exit::Success if !self.differing.is_empty() => Exit::Incomplete,
            _ => of_verdicts,
        }
    }

    /// Writes nothing when the report is confirmed.
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for (Point { dimension, file, place, outcome, .. }, claimed, found) in &self.differing {
            let at = printable_inline(&format!("{file}:{}:{}", place.line, place.column));
            let outcome = outcome.map_or(String::new(), |outcome| format!(" ({outcome})"));
            writeln!(
                out,
                "{at} {dimension}{outcome}: the report says {claimed}, the audit {found}"
            )?;
        }
        let all = self.all;
        match (self.contradicted(), self.differing.len()) {
            (0, 0) => Ok(()),
            (0, count) => {
                writeln!(out, "inconclusive: could not measure {count} of {all} coverage points")
            }
            (count, _) => writeln!(out, "different: {count} of {all} coverage points"),
        }
    }
}
