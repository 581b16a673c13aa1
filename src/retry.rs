//! `--mutant` and `--only-survivors`: a few mutants measured again, with the last report kept.

use std::collections::BTreeSet;
use std::fs;

use mutare_schema::{Manifest, Map, MutantId, Policy, Report, Verdict};

use crate::arguments::Run;
use crate::error::CliError;
use crate::options::Subject;
use crate::output::{self, OutFolder};

/// Inside the output folder. It holds the report of the last run that was no retry.
pub(crate) const KEPT: &str = "before-retry";

/// What a run, be it a retry or not, does with the reports in its output folder.
pub(crate) struct Retry<'a> {
    arguments: &'a Run,
    out: &'a OutFolder<'a>,
    /// With `--only-survivors`, the report that has them.
    before: Option<Report>,
}

impl<'a> Retry<'a> {
    pub(crate) fn begin(arguments: &'a Run, out: &'a OutFolder) -> Result<Self, CliError> {
        let before = arguments.only_survivors.then(|| last_full_report(out)).transpose()?;
        if before.is_none() && arguments.subject.mutant.is_empty() && arguments.shard.is_none() {
            remove_reports(out)?;
        }
        Ok(Self { arguments, out, before })
    }

    pub(crate) fn narrow(&self, policy: &mut Policy) {
        if let Some(before) = &self.before {
            // An unmeasured mutant may be a survivor.
            let open = [Verdict::Survived, Verdict::NoCoverage, Verdict::Unmeasured];
            let survivors = before.mutants().filter(|(_, verdict)| open.contains(verdict));
            narrow(policy, survivors.map(|(it, _)| it.id).collect(), &self.arguments.subject);
        }
    }

    /// Comes late, so that a mistyped id leaves the last report where it is.
    pub(crate) fn make_way(&self, manifest: &Manifest) -> Result<(), CliError> {
        let Some(wanted) = &manifest.policy.only else { return Ok(()) };
        if let gone @ 1.. = wanted.len().saturating_sub(manifest.map.mutants.len()) {
            tracing::warn!(
                "{gone} of the {} mutants to retry are out of scope, or their code has changed; \
                 a run without --only-survivors measures what took their place",
                wanted.len()
            );
        }
        let earlier = self.before.as_ref().map(|before| &before.manifest.artifact.options);
        if let Some(options) = earlier.filter(|it| **it != manifest.artifact.options) {
            tracing::warn!("the earlier run had other options: {options:?}");
        }
        if self.arguments.shard.is_some() {
            return Ok(());
        }
        // A report that cannot be read has no list to lose.
        if let Ok(Some(_)) = full_report(self.out) {
            keep_report(self.out)?;
        }
        self.out.remove_report()
    }
}

/// The project's thresholds say nothing of mutants that were picked for surviving.
pub(crate) fn narrow(policy: &mut Policy, mutants: BTreeSet<MutantId>, subject: &Subject) {
    policy.only = Some(mutants);
    policy.min_score = subject.min_score;
    policy.thresholds.clear();
}

/// For each of `prefixes`, the one mutant whose id starts with it.
pub(crate) fn named(prefixes: &[String], map: &Map) -> Result<BTreeSet<MutantId>, CliError> {
    let find = |prefix: &String| {
        let hex = prefix.to_lowercase();
        let mut ids = map.mutants.iter().map(|it| it.id).filter(|id| id.starts_with(&hex));
        match (ids.next(), ids.count()) {
            (Some(only), 0) => Ok(only),
            (Some(_), more) => {
                Err(format!("{} mutants start with `{prefix}`; give more of the id", more + 1))
            }
            (None, _) => Err(format!(
                "no mutant in scope has the id `{prefix}`; an edit of a mutant's own code gives \
                 it a new one, which `mutare list` shows"
            )),
        }
    };
    prefixes.iter().map(find).collect::<Result<_, _>>().map_err(CliError::Usage)
}

/// A new report outdates the kept one too.
pub(crate) fn remove_reports(out: &OutFolder) -> Result<(), CliError> {
    out.remove_report()?;
    OutFolder(&out.0.join(KEPT)).remove_report()
}

fn last_full_report(out: &OutFolder) -> Result<Report, CliError> {
    let report = match full_report(out)? {
        None => full_report(&OutFolder(&out.0.join(KEPT)))?,
        report => report,
    };
    let none = || format!("`--only-survivors` needs the report of an earlier run in {}", out.0);
    report.ok_or_else(|| CliError::Usage(none()))
}

fn full_report(out: &OutFolder) -> Result<Option<Report>, CliError> {
    let report = out.has_report().then(|| out.report()).transpose()?;
    Ok(report.filter(|report| report.manifest.policy.only.is_none()))
}

fn keep_report(out: &OutFolder) -> Result<(), CliError> {
    let kept = out.0.join(KEPT);
    OutFolder(&kept).remove_report()?;
    output::create_ignored(&kept)?;
    for path in out.files_of_a_run() {
        let target = kept.join(path.file_name().unwrap_or_default());
        fs::rename(&path, target).map_err(CliError::io("move", &path))?;
    }
    tracing::info!("the last report is kept in {kept}");
    Ok(())
}
