//! Attempts with no store, for an audit.

use mutare_language::Metamutant;
use mutare_runner::{JobPool, Probe, Progress};
use mutare_schema::{Manifest, Ordinal, Plan, Route, Verdict};

use crate::WorkError;
use crate::attempt::AttemptRunner;

/// The verdict of each of `mutants`, in their order.
pub fn measure(
    manifest: &Manifest,
    plan: &Plan,
    metamutant: Option<&Metamutant>,
    mutants: &[Ordinal],
    jobs: usize,
    progress: &dyn Progress,
) -> Result<Vec<Verdict>, WorkError> {
    let Some(metamutant) = metamutant else {
        let settled = |mutant: &Ordinal| match plan.routes[mutant.index()] {
            Route::Settled(verdict) => verdict,
            _ => Verdict::Unmeasured,
        };
        return Ok(mutants.iter().map(settled).collect());
    };
    let attempt_runner = AttemptRunner::new(
        manifest,
        plan,
        JobPool::new(metamutant.suite.as_ref(), jobs)?,
        Probe::Own,
    );
    progress.phase("Testing", Some(mutants.len()));
    attempt_runner.pool().map(mutants, |runner, &mutant| {
        let verdict = attempt_runner.attempt(runner, mutant)?.verdict;
        progress.step(Some(verdict));
        Ok(verdict)
    })
}
