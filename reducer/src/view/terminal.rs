//! What a run found, for a person: the findings, the worst places, and the summary.

use std::collections::HashSet;
use std::io::{self, Write};

use mutare_schema::{Mutant, Ordinal, RelPath, Verdict, printable_inline};

use super::diff::{Extent, checked_source, diff};
use super::list::edit;
use super::summary::write_summary;
use super::{BOLD, CYAN, DIM, RED, clip};
use crate::findings::WHOLE_BODY;
use crate::words::{LISTED, count, one_line, position};
use crate::{Finding, FindingKind, Findings};

/// Nobody reads more in a log, and the report has them all.
pub(super) const MOST_SHOWN: usize = 2000;
const TOP: usize = 5;
const EDITS_SHOWN: usize = 4;
const LINE_WIDTH: usize = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// About one screen.
    Top,
    All,
}

/// `source` gives a file's text as it is on disk. Unless that is the artifact's own, diffs show
/// only the mutated spans.
pub fn write_terminal(
    findings: &Findings,
    detail: Detail,
    source: impl Fn(&RelPath) -> Option<String>,
    mut out: impl Write,
) -> io::Result<()> {
    let (report, shown) = (findings.report, chosen(findings, detail));
    let share = match (findings.ranked.len() - shown.len(), detail) {
        (0, _) => "each asks for one more test".to_owned(),
        (_, Detail::Top) => format!("the top {}; --all shows every one", shown.len()),
        (more, Detail::All) => format!("findings.json has the last {more}"),
    };
    heading("Findings", &share, findings.ranked.len(), &mut out)?;
    for finding in shown {
        let text = checked_source(
            &report.manifest.artifact,
            &findings.mutant(finding.lead()).file,
            &source,
        );
        write_finding(findings, finding, detail, text.as_deref(), &mut out)?;
    }
    super::worst::write_worst(findings, &mut out)?;

    let unmeasured = report.with(Verdict::Unmeasured);
    heading("Unmeasured", "nothing is known of these", unmeasured.len(), &mut out)?;
    for mutant in unmeasured.iter().take(LISTED) {
        writeln!(out, "{}", title(mutant))?;
    }
    match unmeasured.len() {
        0 => {}
        1..=LISTED => writeln!(out)?,
        all => writeln!(out, "  {DIM}and {} more{DIM:#}\n", all - LISTED)?,
    }
    super::policy::write_exclusions(report, &mut out)?;
    write_summary(report, out)
}

/// If not all fit, no function has two, so that one bad function does not hide the others.
fn chosen<'a>(findings: &'a Findings, detail: Detail) -> Vec<&'a Finding> {
    let (all, mut seen) = (findings.ranked.iter(), HashSet::new());
    let is_new = |it: &&Finding| {
        let lead = findings.mutant(it.lead());
        seen.insert((&lead.file, &lead.item))
    };
    match detail {
        Detail::Top if all.len() > TOP => all.filter(is_new).take(TOP).collect(),
        _ => all.take(MOST_SHOWN).collect(),
    }
}

fn write_finding(
    findings: &Findings,
    finding: &Finding,
    detail: Detail,
    source: Option<&str>,
    out: &mut impl Write,
) -> io::Result<()> {
    let (lead, mutants) = (findings.mutant(finding.lead()), count(finding.mutants.len(), "mutant"));
    let what = match finding.kind {
        FindingKind::Emptied => "no test notices when its whole body is replaced; ",
        FindingKind::Unreached if WHOLE_BODY.contains(&&*lead.operator) => "no test calls it; ",
        _ => "",
    };
    writeln!(out, "{BOLD}{}{BOLD:#}{DIM}: {what}{mutants}{DIM:#}", one_line(&lead.item))?;
    let has_a_diff = |position: usize, mutant: &Ordinal| {
        position == 0
            || detail == Detail::All
                && findings.report.verdicts[mutant.index()] == Verdict::Survived
    };
    let mut others = Vec::new();
    for (position, ordinal) in finding.mutants.iter().enumerate() {
        let mutant = findings.mutant(*ordinal);
        if has_a_diff(position, ordinal) {
            writeln!(
                out,
                "{}\n{}  {}",
                title(mutant),
                diff(
                    mutant,
                    source,
                    if detail == Detail::All { Extent::SHORT } else { Extent::BRIEF }
                ),
                findings.explain(*ordinal)
            )?;
        } else {
            others.push(mutant);
        }
    }
    let nearest = findings.nearest_tests(finding.lead());
    let nearest = (!nearest.is_empty())
        .then(|| clip(&format!("nearest tests: {}", nearest.join(", ")), LINE_WIDTH));
    for line in describe_others(&lead.file, &others).into_iter().chain(nearest) {
        writeln!(out, "  {DIM}{}{DIM:#}", printable_inline(&line))?;
    }
    writeln!(out)
}

/// Their edits, if they are few.
fn describe_others(file: &RelPath, others: &[&Mutant]) -> Option<String> {
    let lines = others.iter().map(|it| it.line);
    let (first, last) = (lines.clone().min()?, lines.max()?);
    let edits = others.iter().map(|it| format!("{}: {}", it.line, edit(it)));
    Some(match others.len() {
        ..=EDITS_SHOWN => format!("also at {}", Vec::from_iter(edits).join(", ")),
        more => format!("and {more} more: give {file}:{first}-{last} to `mutare show`"),
    })
}

fn heading(name: &str, meaning: &str, number: usize, out: &mut impl Write) -> io::Result<()> {
    let style = RED.bold();
    match number {
        0 => Ok(()),
        number => writeln!(out, "{style}{name} ({number}){style:#}{DIM}: {meaning}{DIM:#}\n"),
    }
}

pub(super) fn title(mutant: &Mutant) -> String {
    let (operator, id) = (printable_inline(&mutant.operator), mutant.id.short());
    format!("  {CYAN}{}{CYAN:#}  {operator}  {DIM}{id}{DIM:#}", position(mutant))
}
