//! The coverage dimensions, in the terminal and in `report.json`. The latter leaves them out for a
//! map with no points.

use std::io::{self, Write};

use mutare_schema::{Coverage, Dimension, Place, RelPath, Report, Sighting, Tally, Witness};
use serde::Serialize;

use super::{BOLD, DIM, RED};

pub(super) fn write_lines(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let coverage = report.coverage();
    if coverage.is_empty() {
        return writeln!(out, "{BOLD}Coverage{BOLD:#}: {DIM}not applicable{DIM:#}");
    }
    let figures: Vec<_> =
        coverage.iter().map(|(dimension, tally)| figure(dimension, tally)).collect();
    let (reach, rest) = figures.split_at(Dimension::Decisions as usize);
    let (logic, calls) = rest.split_at(Dimension::Calls as usize - reach.len());
    writeln!(out, "{BOLD}Coverage{BOLD:#}: {}", reach.join(", "))?;
    writeln!(out, "  {}", logic.join(", "))?;
    writeln!(
        out,
        "  {}{}",
        calls.join(", "),
        traps_apart(report).map_or(String::new(), |it| format!(": {it}"))
    )
}

/// `None` if the traps have no figure.
pub(super) fn traps_apart(report: &Report) -> Option<String> {
    let [both, passing, failing] = [None, Some(true), Some(false)].map(|outcome| {
        let points = report.points().filter(|(it, _)| outcome.is_none() || it.outcome == outcome);
        points.collect::<Coverage>()[Dimension::Traps]
    });
    both.ratio().map(|_| {
        format!(
            "{} of {} seen to pass, {} of {} to fail",
            passing.hit,
            passing.total(),
            failing.hit,
            failing.total()
        )
    })
}

fn figure(dimension: Dimension, tally: Tally) -> String {
    let label = dimension.label();
    match tally.ratio() {
        Some(ratio) => format!("{label} {ratio:.1} {DIM}({}/{}){DIM:#}", tally.hit, tally.total()),
        None if tally.unknown > 0 => format!("{label} {RED}unmeasured{RED:#}"),
        None => format!("{label} {DIM}not applicable{DIM:#}"),
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    dimension: Dimension,
    file: &'a RelPath,
    item: &'a str,
    line: u32,
    column: u32,
    start: u32,
    end: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<bool>,
    seen: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a Witness>,
}

/// Two fields of an object, each with a comma after it.
pub(super) fn write_fields(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let coverage = report.coverage();
    if coverage.is_empty() {
        return Ok(());
    }
    let separator = |number| if number == 0 { "\n    " } else { ",\n    " };
    write!(out, "  \"coverage\": {{")?;
    for (number, (dimension, tally)) in coverage.iter().enumerate() {
        let (Tally { hit, unknown, excluded, .. }, total) = (tally, tally.total());
        write!(
            out,
            r#"{}"{dimension}": {{"hit": {hit}, "total": {total}, "unknown": {unknown}, "excluded": {excluded}}}"#,
            separator(number)
        )?;
    }
    write!(out, "\n  }},\n  \"points\": [")?;
    for (number, (point, sighting)) in report.points().enumerate() {
        let Place { line, column, start, end } = point.place;
        let entry = Entry {
            dimension: point.dimension,
            file: point.file,
            item: point.item,
            line,
            column,
            start,
            end,
            outcome: point.outcome,
            seen: sighting.into(),
            witness: if let Sighting::Witnessed(pair) = sighting { Some(pair) } else { None },
        };
        out.write_all(separator(number).as_bytes())?;
        serde_json::to_writer(&mut *out, &entry)?;
    }
    out.write_all(b"\n  ],\n")
}
