//! What a run found, for a person: survivors, untested code, and the summary.

use std::collections::HashMap;
use std::io::{self, Write};

use anstyle::Style;
use mutare_schema::{Mutant, RelPath, Report, Verdict, printable_inline};

use super::diff::{Extent, checked_source, diff};
use super::summary::write_summary;
use super::{BOLD, CYAN, DIM, RED, YELLOW};
use crate::words::{LISTED, count, one_line, position};

/// Nobody reads more in a log, and the report has them all.
pub(super) const MOST_SHOWN: usize = 2000;

/// `source` gives a file's text as it is on disk. Unless that is the artifact's own, diffs show
/// only the mutated spans.
pub fn write_terminal(
    report: &Report,
    source: impl Fn(&RelPath) -> Option<String>,
    mut out: impl Write,
) -> io::Result<()> {
    let survivors = report.with(Verdict::Survived);
    heading("Survived", RED, "tests reach these and still pass", &survivors, &mut out)?;
    for in_file in first(&survivors).chunk_by(|a, b| a.file == b.file) {
        let text = checked_source(&report.manifest.artifact, &in_file[0].file, &source);
        for function in by_function(in_file) {
            writeln!(out, "{BOLD}{}{BOLD:#}", one_line(&function[0].item))?;
            for mutant in function {
                write!(out, "{}\n{}", title(mutant), diff(mutant, text.as_deref(), Extent::SHORT))?;
            }
            writeln!(out)?;
        }
    }

    write_rest(&survivors, &mut out)?;

    let unreached = report.with(Verdict::NoCoverage);
    heading("No coverage", YELLOW, "no test reaches these", &unreached, &mut out)?;
    let functions = by_function(first(&unreached));
    let width = functions.iter().map(|function| position(function[0]).chars().count()).max();
    for function in &functions {
        let (at, width) = (position(function[0]), width.unwrap_or_default());
        let (item, mutants) =
            (printable_inline(&function[0].item), count(function.len(), "mutant"));
        writeln!(out, "  {CYAN}{at:width$}{CYAN:#}  {BOLD}{item}{BOLD:#}  {DIM}{mutants}{DIM:#}")?;
    }
    if !unreached.is_empty() {
        writeln!(out)?;
    }

    write_rest(&unreached, &mut out)?;

    let unmeasured = report.with(Verdict::Unmeasured);
    heading("Unmeasured", RED, "nothing is known of these", &unmeasured, &mut out)?;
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

fn first<'a>(mutants: &'a [&'a Mutant]) -> &'a [&'a Mutant] {
    &mutants[..mutants.len().min(MOST_SHOWN)]
}

fn write_rest(mutants: &[&Mutant], out: &mut impl Write) -> io::Result<()> {
    match mutants.len().saturating_sub(MOST_SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "  {DIM}and {more} more, in report.json{DIM:#}\n"),
    }
}

fn heading(
    name: &str,
    style: Style,
    meaning: &str,
    mutants: &[&Mutant],
    out: &mut impl Write,
) -> io::Result<()> {
    let style = style.bold();
    match mutants.len() {
        0 => Ok(()),
        number => writeln!(out, "{style}{name} ({number}){style:#}{DIM}: {meaning}{DIM:#}\n"),
    }
}

pub(super) fn title(mutant: &Mutant) -> String {
    let (operator, id) = (printable_inline(&mutant.operator), mutant.id.short());
    format!("  {CYAN}{}{CYAN:#}  {operator}  {DIM}{id}{DIM:#}", position(mutant))
}

/// In order of first appearance. A nested function does not cut the one around it in two.
pub(super) fn by_function<'a>(mutants: &[&'a Mutant]) -> Vec<Vec<&'a Mutant>> {
    let (mut functions, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for &mutant in mutants {
        let place = *places.entry((&mutant.file, &mutant.item)).or_insert_with(|| {
            functions.push(Vec::new());
            functions.len() - 1
        });
        functions[place].push(mutant);
    }
    functions
}
