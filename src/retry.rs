//! `--mutant` and `--only-survivors`: a few mutants measured again, with the last report kept.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Write};

use mutare_reducer::{FindingEntry, one_line};
use mutare_schema::{BuildOptions, Manifest, Map, MutantId, Ordinal, Policy, Report, Verdict};

use crate::earlier_reports;
use crate::error::CliError;
use crate::options::Subject;
use crate::out_folder::OutFolder;

const FINDINGS_SHOWN: usize = 10;
const IDS_SHOWN: usize = 7;

/// The survivors of the last full run.
pub(crate) struct Survivors {
    pub(crate) ids: BTreeSet<MutantId>,
    options: BuildOptions,
    findings: Vec<FindingEntry>,
}

impl Survivors {
    pub(crate) fn read(out: &OutFolder) -> Result<Self, CliError> {
        let report = earlier_reports::last_but_for_retries(out)?;
        let Some((folder, report)) = report else {
            return Err(CliError::Usage(format!(
                "`--only-survivors` needs the report of an earlier run in {}",
                out.path()
            )));
        };
        // An unmeasured mutant may be a survivor.
        let open = [Verdict::Survived, Verdict::NoCoverage, Verdict::Unmeasured];
        let survivors = report.mutants().filter(|(_, verdict)| open.contains(verdict));
        let ids = survivors.map(|(mutant, _)| mutant.id).collect();
        Ok(Self {
            ids,
            findings: folder.findings(&report),
            options: report.manifest.artifact.options,
        })
    }

    /// What new tests have done to the earlier findings, and what is left of each.
    pub(crate) fn write_progress(&self, retry: &Report, out: &mut dyn Write) -> io::Result<()> {
        let killed = retry.mutants().filter(|(_, verdict)| *verdict == Verdict::Killed);
        let killed = HashSet::<_>::from_iter(killed.map(|(mutant, _)| mutant.id.short()));
        let (all, mut shown) = (self.ids.len(), 0..FINDINGS_SHOWN);
        writeln!(out, "\nTests now kill {} of the {all} that they let through", killed.len())?;
        for FindingEntry { item, file, line, mutants, .. } in &self.findings {
            let left =
                Vec::from_iter(mutants.iter().map(|it| &*it.id).filter(|it| !killed.contains(*it)));
            if left.len() < mutants.len() && shown.next().is_some() {
                let rest = match &left[..] {
                    [] => String::new(),
                    _ if left.len() > IDS_SHOWN => {
                        format!("; left: {} ...", left[..IDS_SHOWN].join(" "))
                    }
                    _ => format!("; left: {}", left.join(" ")),
                };
                let (size, gain) = (mutants.len(), mutants.len() - left.len());
                writeln!(
                    out,
                    "  {}",
                    one_line(&format!("{item} at {file}:{line}: {gain} of {size}{rest}"))
                )?;
            }
        }
        Ok(())
    }

    pub(crate) fn warn_of_changes(&self, retry: &Manifest) {
        if let gone @ 1.. = self.ids.len().saturating_sub(retry.map.mutants.len()) {
            tracing::warn!(
                "{gone} of the {} mutants to retry are out of scope, or their code has changed; \
                 a run without --only-survivors measures what took their place",
                self.ids.len()
            );
        }
        if self.options != retry.artifact.options {
            tracing::warn!("the earlier run had other options: {:?}", self.options);
        }
    }
}

/// The project's thresholds say nothing of mutants that were picked for surviving.
pub(crate) fn narrow(policy: &mut Policy, mutants: BTreeSet<MutantId>, subject: &Subject) {
    policy.only = Some(mutants);
    policy.min_score = None;
    policy.thresholds.clear();
    policy.demand(subject.gate.demands());
}

/// For each of `prefixes`, the one mutant whose id starts with it.
pub(crate) fn named(prefixes: &[String], map: &Map) -> Result<BTreeSet<MutantId>, CliError> {
    let find = |prefix: &String| match starting_with(prefix, map)? {
        Some(mutant) => Ok(map[mutant].id),
        None => Err(CliError::Usage(format!(
            "no mutant in scope has the id `{prefix}`; an edit of a mutant's own code gives it a \
             new one, which `mutare list` shows"
        ))),
    };
    prefixes.iter().map(find).collect()
}

/// Fails if the ids of several mutants start with `prefix`.
pub(crate) fn starting_with(prefix: &str, map: &Map) -> Result<Option<Ordinal>, CliError> {
    let hex = prefix.trim().to_lowercase();
    let mut found = map.ordinals().filter(|&mutant| map[mutant].id.starts_with(&hex));
    match (found.next(), found.count()) {
        (first, 0) => Ok(first),
        (_, more) => Err(CliError::Usage(format!(
            "{} mutants start with `{prefix}`; give more of the id",
            more + 1
        ))),
    }
}
