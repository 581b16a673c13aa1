//! Finding the quick tests that can share a process, since starting one is most of their cost.

use std::collections::HashMap;

use mutare_languages::{Allowance, Status, Switch};
use mutare_schema::{BatchId, Budgets, Company};

use crate::probe::Probed;
use crate::{Floor, PlanError};

/// Fewer would save nothing, and more could overflow a command line.
const FEWEST: usize = 4;
const MOST: usize = 400;
const QUICK_MICROS: u64 = 50_000;

/// Tests share a process only if they pass there in exactly the steps that they took apart. Any
/// state that one leaves for another, such as a cache or a lazy static, changes that sum.
pub(crate) fn assign(
    probed: &mut [Probed],
    process_mates: &[&[String]],
    floor: &Floor,
    budgets: &Budgets,
) -> Result<(), PlanError> {
    let positions: HashMap<&str, usize> =
        probed.iter().map(|it| it.test.name.as_str()).zip(0..).collect();
    let is_quick = |&position: &usize| {
        let test = &probed[position].test;
        test.company == Company::Any && test.micros <= QUICK_MICROS
    };
    let mut candidates: Vec<Vec<usize>> = Vec::new();
    for names in process_mates {
        let quick: Vec<usize> = names
            .iter()
            .filter_map(|name| positions.get(name.as_str()).copied())
            .filter(is_quick)
            .collect();
        candidates
            .extend(quick.chunks(MOST).filter(|chunk| chunk.len() >= FEWEST).map(<[_]>::to_vec));
    }

    let independent = floor.share_out(&candidates, |runner, members| {
        let tests = || members.iter().map(|&position| &probed[position].test);
        let names: Vec<&str> = tests().map(|test| test.name.as_str()).collect();
        let steps: u64 = tests().map(|test| test.steps).sum();
        let allowance = Allowance { steps, ..Allowance::least(budgets) };
        let (outcome, company) = floor.run(runner, &names, Switch::Off, allowance, Company::Any)?;
        Ok::<_, PlanError>(
            (outcome.status, outcome.steps, company) == (Status::Passed, steps, Company::Any),
        )
    })?;
    let batches = candidates.iter().zip(independent).filter(|(_, is_independent)| *is_independent);
    for (id, (members, _)) in (0..).map(BatchId).zip(batches) {
        members.iter().for_each(|&position| probed[position].test.batch = Some(id));
    }
    Ok(())
}
