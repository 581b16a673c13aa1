//! Attempts with no store, for an audit.

use mutare_runner::{JobPool, ProbeOrigin, Progress};
use mutare_schema::{Manifest, Ordinal, Plan, Route, Verdict};

use crate::WorkError;
use crate::attempt::AttemptRunner;

/// The verdict of each of `mutants`, in their order.
pub fn measure(
    manifest: &Manifest,
    plan: &Plan,
    pool: Option<&JobPool>,
    mutants: &[Ordinal],
    progress: &dyn Progress,
) -> Result<Vec<Verdict>, WorkError> {
    let Some(pool) = pool else {
        let settled = |mutant: &Ordinal| match plan.routes[mutant.index()] {
            Route::Settled(verdict) => verdict,
            _ => Verdict::Unmeasured,
        };
        return Ok(mutants.iter().map(settled).collect());
    };
    let attempts = AttemptRunner::new(manifest, plan, pool, ProbeOrigin::Own);
    progress.phase("Testing", Some(mutants.len()));
    pool.map(mutants, |runner, &mutant| {
        let verdict = attempts.attempt(runner, mutant)?.verdict;
        progress.step();
        Ok(verdict)
    })
}
