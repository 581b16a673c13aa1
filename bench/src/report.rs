//! A report as an outside script sees it: two files, and the documented fields of `report.json`.

use std::{fmt, fs};

use anyhow::{Context, Result};
use camino::Utf8Path;
use clap::ValueEnum;
use mutare_schema::RunId;
use serde::Deserialize;

pub(crate) struct Report {
    pub(crate) run: RunId,
    pub(crate) complete: bool,
    pub(crate) mutants: Vec<Mutant>,
    pub(crate) points: Vec<Point>,
    /// `report.cbor` and `report.json`.
    files: [Vec<u8>; 2],
}

#[derive(Deserialize)]
struct Json {
    run: RunId,
    complete: bool,
    mutants: Vec<Mutant>,
    #[serde(default)]
    points: Vec<Point>,
}

#[derive(Deserialize)]
pub(crate) struct Point {
    pub(crate) dimension: String,
    pub(crate) file: String,
    pub(crate) item: String,
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) seen: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Mutant {
    pub(crate) id: String,
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) operator: String,
    pub(crate) original: String,
    pub(crate) replacement: String,
    pub(crate) verdict: Verdict,
    pub(crate) reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Killed,
    Survived,
    NoCoverage,
    Unviable,
    #[value(skip)]
    Excluded,
    Unmeasured,
}

impl Report {
    pub(crate) fn read(out: &Utf8Path) -> Result<Self> {
        let read =
            |name| fs::read(out.join(name)).with_context(|| format!("no {name} was written"));
        let files = [read("report.cbor")?, read("report.json")?];
        let Json { run, complete, mutants, points } =
            serde_json::from_slice(&files[1]).context("report.json breaks its contract")?;
        Ok(Self { run, complete, mutants, points, files })
    }

    /// The mutants that are not excluded.
    pub(crate) fn attempted(&self) -> impl Iterator<Item = &Mutant> {
        self.mutants.iter().filter(|mutant| mutant.verdict != Verdict::Excluded)
    }

    /// `None` when both files are the same, byte for byte.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        if self.files == other.files {
            return None;
        }
        let pairs = self.mutants.iter().zip(&other.mutants);
        let differing: Vec<_> = pairs.filter(|(ours, theirs)| ours != theirs).collect();
        Some(match differing.first() {
            Some((ours, theirs)) => format!(
                "{} mutants differ, first {ours}: {:?}, then {:?}",
                differing.len(),
                ours.verdict,
                theirs.verdict
            ),
            None => "the bytes differ, but no verdict does".to_owned(),
        })
    }
}

impl fmt::Display for Mutant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, file, line, column, original, replacement, .. } = self;
        write!(formatter, "{id:.12} {file}:{line}:{column} `{original:.40}` to `{replacement:.40}`")
    }
}
