//! Tests that fail beside themselves, as one that holds a port or a lock does.
//!
//! Jobs that try neighbouring mutants run the same test at once. Such a test could then fail, pass
//! and fail again by chance, which is what a kill looks like.

use mutare_languages::{Allowance, LanguageError, Status, Switch};
use mutare_schema::{Budgets, Company};

use crate::probe::Probed;
use crate::{Floor, Progress};

/// Runs each test that a mutant will need on two jobs at once, and marks those that then fail.
pub(crate) fn find_loners(
    floor: &Floor,
    budgets: &Budgets,
    progress: &dyn Progress,
    probed: &mut [Probed],
) -> Result<(), LanguageError> {
    let is_needed = |it: &Probed| {
        it.reached.as_ref().is_none_or(|reached| !reached.is_empty())
            || !floor.suite().shared_hits(&it.test.name).is_empty()
    };
    let is_in_doubt = |it: &Probed| it.test.company == Company::Any && is_needed(it);
    let doubted =
        (0..probed.len()).filter(|&index| floor.jobs() > 1 && is_in_doubt(&probed[index]));
    let twice: Vec<usize> = doubted.flat_map(|index| [index; 2]).collect();
    progress.add_steps(twice.len());
    let fared_well = floor.share_out(&twice, |runner, &index| {
        let test = &probed[index].test;
        let allowance = Allowance::for_test(test, budgets);
        let (outcome, company) =
            floor.run(runner, &test.name, Switch::Off, allowance, Company::Any)?;
        progress.step(None);
        Ok::<_, LanguageError>(outcome.status == Status::Passed && company == Company::Any)
    })?;
    for (index, _) in twice.into_iter().zip(fared_well).filter(|(_, fared_well)| !fared_well) {
        let test = &mut probed[index].test;
        if std::mem::replace(&mut test.company, Company::Alone) == Company::Any {
            tracing::info!("`{}` does not always pass beside itself, so it runs alone", test.name);
        }
    }
    Ok(())
}
