//! `report.json` and `list --json`: one mutant a line, so that both diff well.

use std::io::{self, BufWriter, Write};

use mutare_schema::{FORMAT, Map, Mutant, MutantId, Reason, RelPath, Report, Totals, Verdict};
use serde::Serialize;

use super::ListMarks;

pub(super) const BUFFER_BYTES: usize = 1 << 18;

#[derive(Serialize)]
struct Entry<'a> {
    id: MutantId,
    file: &'a RelPath,
    item: &'a str,
    line: u32,
    column: u32,
    start: u32,
    end: u32,
    operator: &'a str,
    original: &'a str,
    replacement: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
}

impl<'a> Entry<'a> {
    fn new(mutant: &'a Mutant, verdict: Option<Verdict>) -> Self {
        Self {
            id: mutant.id,
            file: &mutant.file,
            item: &mutant.item,
            line: mutant.line,
            column: mutant.column,
            start: mutant.start,
            end: mutant.end,
            operator: &mutant.operator,
            original: &mutant.original,
            replacement: &mutant.replacement,
            verdict: verdict.map(Verdict::code),
            reason: verdict.and_then(Verdict::reason),
        }
    }
}

/// Buffers and flushes by itself.
pub fn write_json(report: &Report, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let Report { identities, complete, totals, .. } = report;
    let Totals { killed, survived, no_coverage, unviable, excluded, unmeasured } = totals;
    let score = match totals.score() {
        Some(_) => format!(r#"{{"numerator": {killed}, "denominator": {}}}"#, killed + survived),
        None => "null".to_owned(),
    };
    write!(
        out,
        r#"{{
  "format": {FORMAT},
  "run": "{}",
  "artifact": "{}",
  "map": "{}",
  "policy": "{}",
  "complete": {complete},
  "totals": {{"killed": {killed}, "survived": {survived}, "no_coverage": {no_coverage}, "unviable": {unviable}, "excluded": {excluded}, "unmeasured": {unmeasured}}},
  "score": {score},
"#,
        identities.run, identities.artifact, identities.map, identities.policy,
    )?;
    super::coverage::write_fields(report, &mut out)?;
    super::policy::write_members(report, &mut out)?;
    finish(
        "mutants",
        report.mutants().map(|(mutant, verdict)| Entry::new(mutant, Some(verdict))),
        out,
    )
}

/// Buffers and flushes by itself.
pub fn write_list_json(map: &Map, marks: &ListMarks, out: impl Write) -> io::Result<()> {
    let ListMarks { excluded, builds } = marks;
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    out.write_all(b"{\n")?;
    if !excluded.is_empty() {
        writeln!(out, "  \"excluded\": {},", serde_json::to_string(excluded)?)?;
    }
    if !builds.is_empty() {
        writeln!(out, "  \"builds\": {},", serde_json::to_string(builds)?)?;
    }
    finish("mutants", map.mutants.iter().map(|mutant| Entry::new(mutant, None)), out)
}

/// The last member of an object.
pub(super) fn finish(
    name: &str,
    entries: impl Iterator<Item = impl Serialize>,
    mut out: impl Write,
) -> io::Result<()> {
    write!(out, "  \"{name}\": [")?;
    for (number, entry) in entries.enumerate() {
        out.write_all(if number == 0 { b"\n    " } else { b",\n    " })?;
        serde_json::to_writer(&mut out, &entry)?;
    }
    out.write_all(b"\n  ]\n}\n")?;
    out.flush()
}
