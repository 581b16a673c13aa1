//! `findings.json`, for scripts and for `mutare show`: one finding a line.

use std::io::{self, BufWriter, Write};

use mutare_schema::RelPath;
use serde::{Deserialize, Serialize};

use crate::{Explanation, Finding, FindingKind, Findings};

#[derive(Deserialize)]
pub struct FindingsFile {
    pub run: String,
    pub findings: Vec<FindingEntry>,
}

#[derive(Serialize, Deserialize)]
pub struct FindingEntry {
    pub kind: FindingKind,
    pub file: RelPath,
    pub line: u32,
    pub item: String,
    pub mutants: Vec<MutantEntry>,
}

#[derive(Serialize, Deserialize)]
pub struct MutantEntry {
    /// The short form.
    pub id: String,
    pub explanation: Explanation,
    pub nearest_tests: Vec<String>,
}

impl Findings<'_> {
    pub fn entries(&self) -> impl Iterator<Item = FindingEntry> {
        self.ranked.iter().map(|finding @ Finding { kind, mutants, .. }| {
            let entry = |&mutant| MutantEntry {
                id: self.mutant(mutant).id.short(),
                explanation: self.explain(mutant),
                nearest_tests: self.nearest_tests(mutant).into_iter().map(str::to_owned).collect(),
            };
            let lead = self.mutant(finding.lead());
            FindingEntry {
                kind: *kind,
                file: lead.file.clone(),
                line: lead.line,
                item: lead.item.clone(),
                mutants: mutants.iter().map(entry).collect(),
            }
        })
    }
}

/// Buffers and flushes by itself.
pub fn write_findings_json(findings: &Findings, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(super::json::BUFFER_BYTES, out);
    writeln!(out, "{{\n  \"run\": \"{}\",", findings.report.identities.run)?;
    super::json::finish("findings", findings.entries(), out)
}
