//! Tests that share a process, so that a fixture which each would build is built once.
//!
//! A test may pass after another where it would fail alone, so the clock must not decide that. The
//! policy does, and so does work that every machine counts alike: steps, and sleeps that were asked for.

use std::collections::BTreeSet;
use std::time::Duration;

use mutare_language::{Allowance, LanguageError, Outcome, Status, Switch, TestGroup, conditions};
use mutare_runner::JobPool;
use mutare_sandbox::{Accesses, Conditions, Log};
use mutare_schema::{Budgets, Concurrency, Fixed, ProbedTest, Wildcard};

/// Fewer or quicker tests are not worth a word.
const LEAST: (usize, Duration) = (8, Duration::from_millis(100));
/// How many times quicker the tests must be together.
const GAIN: u32 = 4;
/// About what a step takes in an unoptimised build.
const NANOS_A_STEP: u64 = 10;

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

/// Whether to run `shared` in place of the tests that have each passed `alone`. If only the clock shows
/// that it is far quicker, the user is told.
pub(crate) fn is_called_for(
    pool: &JobPool,
    budgets: &Budgets,
    alone: &[(&ProbedTest, &Accesses)],
    shared: &str,
) -> Result<bool, LanguageError> {
    let least = alone.iter().map(|(test, it)| work(test.steps, it)).min();
    let least = least.filter(|it| alone.len() >= LEAST.0 && *it >= LEAST.1);
    let times = alone.iter().map(|(test, _)| Duration::from_micros(test.micros));
    let (slow, apart) =
        (times.clone().filter(|it| *it >= LEAST.1).count(), times.sum::<Duration>());
    let time = match least {
        Some(_) => Allowance::from_baseline(0, apart, budgets).time,
        None if slow >= LEAST.0 => apart / GAIN,
        None => return Ok(false),
    };
    let conditions = Conditions { log: Log::Full, ..conditions(shared, Fixed::Randomness) };
    let allowance = Allowance { time, conditions, ..Allowance::unmutated(budgets) };
    let mut ran = pool.map(&[()], |runner, ()| {
        pool.run(runner, shared, Switch::Off, allowance, Concurrency::Alone)
    })?;
    let (Outcome { status: Status::Passed, steps, accesses, elapsed, .. }, _) = ran.remove(0)
    else {
        return Ok(false);
    };
    // All together do little more than any alone, so no mutant loses much by their sharing.
    let pays = least.is_some_and(|it| work(steps, &accesses) <= 2 * it);
    if pays {
        tracing::info!(
            "{} tests build the same fixture, so `{shared}` is run instead",
            alone.len()
        );
    } else if elapsed <= apart / GAIN {
        tracing::info!(
            "{} tests take {:.1} s one by one and {:.1} s in one process; to run them so, put \
             `together = [{:?}]` in mutare.toml",
            alone.len(),
            apart.as_secs_f64(),
            elapsed.as_secs_f64(),
            shared
                .split_once(": ")
                .map_or(alone[0].0.name.clone(), |(file, _)| format!("{file}: *")),
        );
    }
    Ok(pays)
}

fn work(steps: u64, accesses: &Accesses) -> Duration {
    accesses.slept + Duration::from_nanos(steps.saturating_mul(NANOS_A_STEP))
}
