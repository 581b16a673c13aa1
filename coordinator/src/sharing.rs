//! Tests that share a process, so that a fixture which each would build is built once.
//!
//! Only the policy decides that. A test may pass after another where it would fail alone, so a
//! choice by the clock could change a verdict.

use std::collections::BTreeSet;
use std::time::Duration;

use mutare_language::{Allowance, LanguageError, Status, Switch, TestGroup, conditions};
use mutare_runner::JobPool;
use mutare_schema::{Budgets, Concurrency, Fixed, ProbedTest, Wildcard};

/// Fewer or quicker tests are not worth a word.
const LEAST: (usize, Duration) = (8, Duration::from_millis(100));
/// How many times quicker the tests must be together.
const GAIN: u32 = 4;

/// A group with a test that `together` names loses its first way.
pub(crate) fn apply(together: &BTreeSet<Wildcard>, groups: &mut [TestGroup]) {
    let mut unused: BTreeSet<_> = together.iter().collect();
    for TestGroup { ways } in groups.iter_mut().filter(|group| group.ways.len() > 1) {
        let naming = together.iter().filter(|it| ways[0].iter().any(|test| it.names_test(test)));
        let naming: Vec<_> = naming.collect();
        unused.retain(|it| !naming.contains(it));
        ways.drain(..usize::from(!naming.is_empty()));
    }
    for Wildcard(unused) in unused {
        tracing::warn!("`{unused}` is in `together`, but names no test that can share a process");
    }
}

/// Tells of a group whose tests, which have each passed `alone`, are far quicker in one process.
pub(crate) fn suggest(
    pool: &JobPool,
    budgets: &Budgets,
    alone: &[&ProbedTest],
    shared: &[String],
) -> Result<(), LanguageError> {
    let times = alone.iter().map(|test| Duration::from_micros(test.micros));
    let (slow, apart) =
        (times.clone().filter(|it| *it >= LEAST.1).count(), times.sum::<Duration>());
    let ([name], true) = (shared, slow >= LEAST.0) else { return Ok(()) };
    let conditions = conditions(name, Fixed::Randomness);
    let allowance = Allowance { time: apart / GAIN, conditions, ..Allowance::unmutated(budgets) };
    let ran = pool.map(&[()], |runner, ()| {
        pool.run(runner, name, Switch::Off, allowance, Concurrency::Alone)
    })?;
    if let [(outcome, _)] = &ran[..]
        && outcome.status == Status::Passed
    {
        tracing::info!(
            "{} tests take {:.1} s one by one and {:.1} s in one process; to run them so, put \
             `together = [{:?}]` in mutare.toml",
            alone.len(),
            apart.as_secs_f64(),
            outcome.elapsed.as_secs_f64(),
            name.split_once(": ").map_or(alone[0].name.clone(), |(file, _)| format!("{file}: *")),
        );
    }
    Ok(())
}
