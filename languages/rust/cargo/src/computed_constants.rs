//! Mutants that run while a program computes its thawed constants.

use std::collections::HashSet;

use mutare_language::{BuildContext, LanguageError};
use mutare_rust_harness::{BuildEffects, StartRunner, Wiring};
use mutare_schema::Budgets;

use crate::builder::CargoBuild;

/// Adds to `effects`. Returns false if a program cannot be tried.
pub(crate) fn try_mutants(
    context: &BuildContext,
    build: &CargoBuild,
    wiring: &[Option<Wiring>],
    budgets: &Budgets,
    effects: &mut BuildEffects,
) -> Result<bool, LanguageError> {
    let (mut runner, mut seen) = (StartRunner::open(context, wiring.len())?, HashSet::new());
    for built in &build.artifacts.local_artifacts {
        let Some(program) = &built.executable else { continue };
        // These have no mutants of their own, so one that holds its package's constants is enough.
        let only_links =
            built.target.is_test() || built.target.is_example() || built.target.is_bench();
        if only_links && seen.contains(&built.package_id) || !StartRunner::can_try(program)? {
            continue;
        }
        seen.extend(only_links.then_some(&built.package_id));
        if !runner.try_mutants(program, wiring, budgets, effects)? {
            return Ok(false);
        }
    }
    Ok(true)
}
