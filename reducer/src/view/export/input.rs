//! What every view is made from.

use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::{Manifest, Mutant, RelPath, Report, Totals, Verdict};

use crate::view::diff::checked_source;
use crate::words::{count, one_line};
use crate::{Check, Findings, Judgement};

pub struct ViewInput<'a> {
    pub(super) report: &'a Report,
    pub(super) findings: &'a Findings<'a>,
    /// The command that tries the mutant `ID` again.
    pub retry: String,
    pub(super) judgement: &'a Judgement,
    /// Where the project lies in its repository.
    prefix: Option<&'a RelPath>,
    sources: BTreeMap<&'a RelPath, String>,
}

/// The mutants of one file.
pub(super) struct MutatedFile<'a> {
    pub(super) path: &'a RelPath,
    mutants: &'a [Mutant],
    verdicts: &'a [Verdict],
}

impl<'a> MutatedFile<'a> {
    pub(super) fn mutants(&self) -> impl Iterator<Item = (&'a Mutant, Verdict)> + use<'a> {
        self.mutants.iter().zip(self.verdicts.iter().copied())
    }

    pub(super) fn totals(&self) -> Totals {
        Totals::of(self.verdicts)
    }
}

impl<'a> ViewInput<'a> {
    pub fn new(
        findings: &'a Findings,
        judgement: &'a Judgement,
        prefix: Option<&'a RelPath>,
    ) -> Self {
        Self {
            report: findings.report,
            findings,
            retry: "mutare run --mutant ID".to_owned(),
            judgement,
            prefix,
            sources: BTreeMap::new(),
        }
    }

    /// `source` gives a file's text as it is on disk. Only the artifact's own is kept.
    pub fn read_source(&mut self, source: impl Fn(&RelPath) -> Option<String>) {
        let artifact = &self.report.manifest.artifact;
        let read = |path| Some((path, checked_source(artifact, path, &source)?));
        self.sources = self.paths().into_iter().filter_map(read).collect();
    }

    pub(super) fn source(&self, path: &RelPath) -> Option<&str> {
        self.sources.get(path).map(String::as_str)
    }

    pub(super) fn missing_source(&self) -> Option<String> {
        let mut missing = self.paths().into_iter().filter(|path| self.source(path).is_none());
        let first = one_line(missing.next()?.as_str());
        Some(match missing.count() {
            0 => format!("the measured source of {first}"),
            others => format!("the measured source of {first} and {}", count(others, "other file")),
        })
    }

    /// Every file that the report says something about.
    pub(super) fn paths(&self) -> BTreeSet<&'a RelPath> {
        let probed = self.report.manifest.map.points.iter().map(|routine| &routine.file);
        self.files().map(|file| file.path).chain(probed).collect()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = MutatedFile<'a>> + use<'a> {
        let mut rest = &self.report.verdicts[..];
        self.report.manifest.map.mutants.chunk_by(|a, b| a.file == b.file).map(move |mutants| {
            let verdicts;
            (verdicts, rest) = rest.split_at(mutants.len());
            MutatedFile { path: &mutants[0].file, mutants, verdicts }
        })
    }

    /// Empty for an incomplete report: a view says only once that it meets no threshold.
    pub(super) fn checks(&self) -> &[Check] {
        if self.judgement.complete { &self.judgement.checks } else { &[] }
    }

    /// A sentence, if the run measured only part of the project. Holds no users' text.
    pub(super) fn scope(&self) -> Option<String> {
        let Manifest { map, policy, .. } = &self.report.manifest;
        let by_file = || self.is_partial().then(|| "Only some files, not the whole project".into());
        let skipped = Some(map.skipped.len()).filter(|files| *files > 0);
        let skipped = skipped.map(|it| {
            format!("Not measured: {}, listed in report.json", count(it, "skipped file"))
        });
        let sentences: Vec<_> =
            crate::scope(policy).or_else(by_file).into_iter().chain(skipped).collect();
        (!sentences.is_empty()).then(|| sentences.join(". ") + ".")
    }

    /// Whether an option leaves out some of what a plain run would measure.
    pub(super) fn is_partial(&self) -> bool {
        let Manifest { map, policy, .. } = &self.report.manifest;
        policy.is_narrowed() || !map.unselected.is_empty()
    }

    /// What a format cannot express, and what the run did not measure.
    pub(super) fn limits(&self, of_format: &str) -> String {
        self.scope().map_or_else(|| of_format.to_owned(), |scope| format!("{of_format} {scope}"))
    }

    /// A file's path from the root of the repository, where CI services look for it.
    pub(super) fn repository_path(&self, path: &RelPath) -> String {
        let mut folders: Vec<_> =
            self.prefix.iter().flat_map(|it| it.as_str().split('/')).collect();
        let mut rest = path.as_str();
        while let Some(inner) = rest.strip_prefix("../")
            && folders.pop_if(|folder| *folder != "..").is_some()
        {
            rest = inner;
        }
        folders.push(rest);
        folders.join("/")
    }
}
