//! Putting the test runs that were taken over into a plan. No I/O.

use std::collections::BTreeMap;

use mutare_language::Allowance;
use mutare_schema::{Budgets, Cause, Ordinal, Plan, Route, ScoutResult, Shown, TestIndex, Verdict};

use super::take_over::TakenOver;

/// Settles each mutant that needs no more runs, and gives the others their passes as leads. For each
/// that it settles, gives the position of a run that the verdict came from.
pub(super) fn settle(
    plan: &mut Plan,
    taken: &TakenOver,
    budgets: &Budgets,
) -> BTreeMap<Ordinal, usize> {
    let budget = Vec::from_iter(plan.tests.iter().map(|it| Allowance::for_test(it, budgets).steps));
    let (mut settled, mut leads) = (BTreeMap::new(), Vec::new());
    for mutant in (0..plan.routes.len() as u32).map(Ordinal) {
        let route = plan.routes[mutant.index()];
        let (Route::Tests(reach) | Route::KillOnly(reach)) = route else { continue };
        let known = |&test: &TestIndex| {
            let &(shown, steps, source) = taken.runs.get(&(mutant, test))?;
            let overruns = steps > budget[test.index()];
            let holds = match shown {
                Shown::Pass | Shown::Miss => !overruns,
                Shown::Kill(Cause::Steps) => overruns,
                Shown::Kill(_) | Shown::Unviable | Shown::NotLoaded => true,
            };
            (holds && !plan.tests[test.index()].varies).then_some((test, shown, source))
        };
        let tests = &plan.reach[reach.index()];
        let runs = Vec::from_iter(tests.iter().filter_map(known));
        let decided = runs.iter().find_map(|&(_, shown, source)| match shown {
            Shown::Pass | Shown::Miss => None,
            Shown::Kill(_) => Some((Verdict::Killed, source)),
            Shown::Unviable => Some((Verdict::Unviable, source)),
            Shown::NotLoaded => Some((Verdict::NoCoverage, source)),
        });
        let has_run = plan.alike_tests(mutant) > 0 || runs.iter().any(|it| it.1 == Shown::Pass);
        let has_survived = has_run && runs.len() == tests.len() && route == Route::Tests(reach);
        let survival = runs.first().filter(|_| has_survived).map(|it| (Verdict::Survived, it.2));
        if let Some((verdict, source)) = decided.or(survival) {
            plan.routes[mutant.index()] = Route::Settled(verdict);
            settled.insert(mutant, source);
        } else if has_run && !runs.is_empty() {
            let passed = Vec::from_iter(runs.iter().map(|it| it.0));
            let left = tests.iter().filter(|it| passed.binary_search(it).is_err());
            let micros = left.map(|it| plan.tests[it.index()].micros).fold(0, u64::saturating_add);
            leads.push(ScoutResult { killer: None, micros, mutant, passed });
        }
    }
    plan.leads = leads;
    settled
}

/// Whether the probe has shown that no test which reaches the mutant can tell it from the original.
pub(super) fn needs_no_test(plan: &Plan, mutant: Ordinal) -> bool {
    matches!(plan.routes[mutant.index()], Route::Tests(reach) if plan.reach[reach.index()].is_empty())
        && plan.alike_tests(mutant) > 0
}
