//! Mutants that run while a program computes its thawed constants.

use std::collections::{BTreeSet, HashSet};

use mutare_language::{BuildContext, LanguageError};
use mutare_rust_harness::{BuildEffects, StartRunner, Wiring, computed_mark};
use mutare_schema::Budgets;

use crate::builder::CargoBuild;

/// Adds to `effects`. Returns false unless each of `values` was tried in some program.
pub(crate) fn try_mutants(
    context: &BuildContext,
    build: &CargoBuild,
    values: &[(usize, usize)],
    wiring: &[Option<Wiring>],
    budgets: &Budgets,
    effects: &mut BuildEffects,
) -> Result<bool, LanguageError> {
    let mut runner = StartRunner::open(context, wiring.len())?;
    let (mut tried, mut untried) = (HashSet::new(), BTreeSet::from_iter(values));
    for built in &build.artifacts.local_artifacts {
        let Some(program) = &built.executable else { continue };
        let bytes = std::fs::read(program).map_err(LanguageError::io(program))?;
        let is_held =
            |it: &&_| memchr::memmem::find(&bytes, computed_mark(**it).as_bytes()).is_some();
        let held: Vec<_> = values.iter().filter(is_held).collect();
        untried.retain(|it| !held.contains(it));
        // Only a library's unit tests compile its code in another way than all that link it.
        let own_tests =
            (built.profile.test && !built.target.is_test()).then_some(&built.package_id);
        if !held.is_empty()
            && tried.insert((held, own_tests))
            && !runner.try_mutants(program, wiring, budgets, effects)?
        {
            return Ok(false);
        }
    }
    Ok(untried.is_empty())
}
