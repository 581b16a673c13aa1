//! Whether the jobs that each probed the suite saw the same tests do the same.

use std::collections::BTreeMap;

use mutare_schema::{Plan, ProbedTest};

use crate::Rejection;
use crate::named::Named;

/// A job whose tests skip, for want of a variable or a service, must not merge with the others.
pub(crate) fn check_alike(plans: &[Named<Plan>]) -> Result<(), Rejection> {
    let has_traces = |plan: &&Named<Plan>| plan.document.tests.iter().any(|it| it.trace.is_some());
    let mut plans = plans.iter().filter(has_traces);
    let Some(first) = plans.next() else { return Ok(()) };
    let ours = by_name(&first.document);
    for other in plans {
        let theirs = by_name(&other.document);
        let differs = |name: &&&str| match (ours.get(**name), theirs.get(**name)) {
            (Some(one), Some(other)) => {
                let are_steady = one.trace.is_some() && other.trace.is_some();
                are_steady && (one.trace, &one.variables) != (other.trace, &other.variables)
            }
            _ => true,
        };
        if let Some(test) = ours.keys().chain(theirs.keys()).find(differs) {
            let files = [first.name(), other.name()];
            return Err(Rejection::UnlikeJobs { test: crate::one_line(test), files });
        }
    }
    Ok(())
}

fn by_name(plan: &Plan) -> BTreeMap<&str, &ProbedTest> {
    plan.tests.iter().map(|test| (test.name.as_str(), test)).collect()
}
