//! What cargo-mutants has written of the mutants that it has tested.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The first is that of the unmutated project.
#[derive(Deserialize)]
pub(crate) struct Outcomes {
    outcomes: Vec<Outcome>,
}

#[derive(Deserialize)]
struct Outcome {
    summary: String,
    phase_results: Vec<Phase>,
}

#[derive(Deserialize)]
struct Phase {
    duration: f64,
}

impl Outcome {
    fn seconds(&self) -> f64 {
        self.phase_results.iter().map(|phase| phase.duration).sum()
    }
}

impl Outcomes {
    pub(crate) fn read(root: &Utf8Path) -> Result<Self> {
        read(&root.join("mutants.out/outcomes.json"))
    }

    pub(crate) fn seconds_of(&self, summary: &str) -> impl Iterator<Item = f64> {
        self.outcomes.iter().filter(move |it| it.summary == summary).map(Outcome::seconds)
    }

    /// The time for all `mutants`, of a run that was stopped after `elapsed`. The second job's first
    /// build is as cold as the baseline's, so that time too is counted only once.
    pub(crate) fn project(&self, elapsed: Duration, mutants: usize) -> Duration {
        let baseline = self.outcomes.first().map_or(0.0, Outcome::seconds);
        let once = Duration::from_secs_f64(2.0 * baseline).min(elapsed);
        let tested = self.outcomes.len().saturating_sub(1).max(1);
        once + (elapsed - once).mul_f64(mutants as f64 / tested as f64)
    }
}

pub(crate) fn read<T: DeserializeOwned>(path: &Utf8Path) -> Result<T> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {path}"))?;
    serde_json::from_slice(&bytes).with_context(|| format!("cannot understand {path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_time_of_mutants_grows_with_their_number() {
        let outcome =
            || Outcome { summary: String::new(), phase_results: vec![Phase { duration: 5.0 }] };
        let stopped = Outcomes { outcomes: vec![outcome(), outcome(), outcome()] };
        assert_eq!(stopped.project(Duration::from_secs(30), 6), Duration::from_secs(70));
    }
}
