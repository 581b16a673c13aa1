//! The totals and the score.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::Style;
use mutare_schema::{Report, Verdict};

use super::{BOLD, DIM, GREEN, RED, YELLOW};
use crate::words::count;

pub(super) fn write_summary(report: &Report, mut out: impl Write) -> io::Result<()> {
    super::coverage::write_lines(report, &mut out)?;
    let totals = report.totals;
    let (mutants, run) = (count(report.verdicts.len(), "mutant"), report.identities.run.short());
    writeln!(out, "{BOLD}{mutants}{BOLD:#} {DIM}in run {run}{DIM:#}")?;
    crate::scope(&report.manifest.policy).iter().try_for_each(|scope| writeln!(out, "{scope}"))?;

    let rows = [
        (totals.killed, "killed", GREEN, String::new()),
        (totals.survived, "survived", RED, String::new()),
        (totals.no_coverage, "no coverage", YELLOW, String::new()),
        (totals.unviable, "unviable", Style::new(), String::new()),
        (totals.excluded, "excluded", Style::new(), reasons(report)),
        (totals.unmeasured, "unmeasured", RED, String::new()),
    ];
    let width = report.verdicts.len().to_string().len();
    for (number, name, style, detail) in rows {
        let style = if number == 0 { DIM } else { style };
        writeln!(out, "  {style}{number:>width$} {name}{style:#}{detail}")?;
    }

    match totals.score() {
        Some(score) => {
            let (killed, tested) = (totals.killed, totals.killed + totals.survived);
            write!(out, "{BOLD}Score {score:.1}{BOLD:#}: {killed} of {tested} killed")?;
        }
        None => write!(out, "{BOLD}Score not applicable{BOLD:#}: none killed, none survived")?,
    }
    write!(out, "; {} with no coverage", totals.no_coverage)?;
    if !report.complete {
        write!(out, "; {}incomplete{RED:#}", RED.bold())?;
    }
    writeln!(out)
}

fn reasons(report: &Report) -> String {
    let mut reasons = BTreeMap::<_, usize>::new();
    for reason in report.verdicts.iter().copied().filter_map(Verdict::reason) {
        *reasons.entry(reason).or_default() += 1;
    }
    let reasons: Vec<_> =
        reasons.iter().map(|(reason, number)| format!("{number} {reason}")).collect();
    if reasons.is_empty() {
        String::new()
    } else {
        format!(" {DIM}({}){DIM:#}", reasons.join(", "))
    }
}
