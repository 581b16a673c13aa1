//! `--reuse-from`, and what the user is told of the verdicts that were taken over.

use mutare_coordinator::{EarlierRun, LATEST_RUNS, Variables};
use mutare_reducer::{count, one_line};
use mutare_schema::{Manifest, Notes};
use mutare_store::Store;

use crate::error::CliError;

const MOST_RUNS_READ: usize = 32;

#[derive(clap::Args)]
#[command(next_help_heading = None)]
pub(crate) struct ReuseFrom {
    /// Take over the verdicts that still hold from the latest runs in this store
    #[arg(long, value_name = "URL")]
    reuse_from: Option<String>,
}

impl ReuseFrom {
    pub(crate) fn open(&self) -> Result<Option<Store>, CliError> {
        Ok(self.reuse_from.as_deref().map(Store::open).transpose()?)
    }
}

/// The latest first. A store that cannot be read only costs time.
pub(crate) fn latest_runs(store: &Store, now: &Manifest) -> Vec<EarlierRun> {
    let runs = store.runs_with_evidence().inspect_err(|error| tracing::warn!("{error}"));
    // A store may be shared by the jobs of a matrix, which have other features or toolchains.
    let (mut alike, mut others) = (Vec::new(), Vec::new());
    for run in runs.into_iter().flatten().take(MOST_RUNS_READ) {
        match EarlierRun::read(store, run, Variables::ToCompare) {
            Some(earlier) if earlier.other_setting(now).is_none() => alike.push(earlier),
            // One is enough to say why nothing is reused.
            Some(earlier) if others.is_empty() => others.push(earlier),
            _ => {}
        }
        if alike.len() == LATEST_RUNS {
            break;
        }
    }
    let found = if alike.is_empty() { others } else { alike };
    if found.is_empty() {
        tracing::warn!("{store} holds no run that can be reused");
    }
    found
}

pub(crate) fn announce(Notes { reused, again, .. }: &Notes) {
    let left: usize = again.iter().map(|(_, mutants)| mutants.len()).sum();
    let reused = count(reused.len(), "verdict");
    match again.iter().max_by_key(|(_, mutants)| mutants.len()) {
        Some((why, most)) => tracing::info!(
            "reused {reused}; {left} to measure, {} of them as {}",
            most.len(),
            one_line(why)
        ),
        None => tracing::info!("reused {reused}; none to measure"),
    }
}
