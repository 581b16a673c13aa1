//! The run of the unmutated suite: the baseline, and what each test reaches.

mod repeats;
mod tables;

use mutare_language::{
    Allowance, LanguageError, Outcome, Runner, SharedHits, Status, Switch, TestGroup, Trace,
    add_shared_hits, conditions, writable_hint,
};
use mutare_runner::{JobPool, Progress};
use mutare_sandbox::{Accesses, Conditions, Log};
use mutare_schema::{Budgets, Cause, Concurrency, Fixed, Marks, Ordinal, ProbedTest};
use parking_lot::Mutex;

use crate::{PlanError, sharing};

const SELF_CHECKS: usize = 5;

#[derive(Clone, Default)]
pub(crate) struct Probed {
    pub(crate) test: ProbedTest,
    pub(crate) trace: Trace,
    pub(crate) entered: Option<Marks>,
    pub(crate) accesses: Accesses,
    /// Whether the test's first run failed.
    pub(crate) has_failed: bool,
}

/// All that routing needs to know of the unmutated runs.
pub(crate) struct Probe {
    pub(crate) tests: Vec<Probed>,
    /// The hits of every run, since shared code may act in any one of them.
    pub(crate) shared: SharedHits,
    pub(crate) strays: Trace,
}

pub(crate) struct Prober<'a> {
    pool: &'a JobPool,
    budgets: Budgets,
    may_fix_the_date: bool,
    progress: &'a dyn Progress,
    shared: Mutex<SharedHits>,
}

impl<'a> Prober<'a> {
    pub(crate) fn new(
        pool: &'a JobPool,
        budgets: Budgets,
        may_fix_the_date: bool,
        progress: &'a dyn Progress,
    ) -> Self {
        let at_start = pool.output.tests.start.as_ref().map(|it| it.shared.clone());
        let shared = Mutex::new(at_start.unwrap_or_default());
        Self { pool, budgets, may_fix_the_date, progress, shared }
    }

    /// The tests of the first way in which each group passes.
    pub(crate) fn probe(self, groups: &[TestGroup]) -> Result<Probe, PlanError> {
        let preferred: Vec<&String> =
            groups.iter().filter_map(|group| group.ways.first()).flatten().collect();
        if preferred.is_empty() {
            return Err(PlanError::NoTests);
        }
        self.progress.phase("Probing", Some(preferred.len()));
        let mut results = self
            .pool
            .map(&preferred, |runner, name| {
                self.baseline(runner, name).inspect(|_| self.progress.step())
            })?
            .into_iter();

        let mut probed = Vec::new();
        for (first, others) in groups.iter().filter_map(|group| group.ways.split_first()) {
            let of_group: Vec<_> = results.by_ref().take(first.len()).collect();
            match of_group.into_iter().collect::<Result<Vec<_>, _>>() {
                Ok(alone) => probed.extend(self.alone_or_shared(alone, others.first())?),
                Err(red) => probed.extend(self.another_way(others, red)?),
            }
        }
        self.repeat(&mut probed)?;
        self.find_unread_tables(&mut probed)?;
        self.check_the_switch(&probed)?;
        let (shared, strays) = (self.shared.into_inner(), self.pool.suite.strays());
        Ok(Probe { tests: probed, shared, strays })
    }

    fn run(
        &self,
        runner: &mut dyn Runner,
        test: &str,
        allowance: Allowance,
        concurrency: Concurrency,
    ) -> Result<(Outcome, Concurrency), LanguageError> {
        let (mut outcome, concurrency) =
            self.pool.run(runner, test, Switch::Probe, allowance, concurrency)?;
        add_shared_hits(&mut self.shared.lock(), std::mem::take(&mut outcome.trace.shared));
        Ok((outcome, concurrency))
    }

    /// For a test that has passed once.
    fn allowance(&self, test: &ProbedTest, conditions: Conditions) -> Allowance {
        Allowance { steps: u64::MAX, conditions, ..Allowance::for_test(test, &self.budgets) }
    }

    /// `shared` is the way to run all of `alone` in one process.
    fn alone_or_shared(
        &self,
        alone: Vec<Probed>,
        shared: Option<&Vec<String>>,
    ) -> Result<Vec<Probed>, PlanError> {
        let tests = Vec::from_iter(alone.iter().map(|it| (&it.test, &it.accesses)));
        // One test that varies would make the whole vary.
        if let Some([name]) = shared.map(Vec::as_slice)
            && !alone.iter().any(|it| it.has_failed)
            && sharing::is_called_for(self.pool, &self.budgets, &tests, name)?
            && let Ok(together) =
                self.pool.map(&[name], |runner, it| self.baseline(runner, it))?.remove(0)
        {
            return Ok(vec![together]);
        }
        Ok(alone)
    }

    fn another_way(&self, ways: &[Vec<String>], red: Red) -> Result<Vec<Probed>, PlanError> {
        for way in ways {
            let results = self.pool.map(way, |runner, name| self.baseline(runner, name))?;
            if let Ok(passed) = results.into_iter().collect() {
                tracing::warn!(
                    "`{}` fails on its own, so `{}` is run instead",
                    red.test,
                    way.join("`, `")
                );
                return Ok(passed);
            }
        }
        let how = match red.outcome.status {
            Status::Failed(cause) => cause.to_string(),
            Status::Signalled(signal) => format!("ended by signal {signal}"),
            Status::Unviable => "does not build".to_owned(),
            Status::Unreadable | Status::MayNotParse => "printed no test result".to_owned(),
            Status::Passed | Status::NotLoaded => {
                unreachable!("only a test that did not pass is red")
            }
        };
        let output =
            red.outcome.output.trim().to_owned() + &writable_hint(&red.outcome.accesses.refused);
        Err(PlanError::RedBaseline { test: red.test, how, output })
    }

    fn baseline(
        &self,
        runner: &mut dyn Runner,
        name: &str,
    ) -> Result<Result<Probed, Red>, PlanError> {
        let mut run = |fixed, concurrency| {
            let log = if fixed == Fixed::Nothing { Log::Off } else { Log::Full };
            let conditions = Conditions { log, ..conditions(name, fixed) };
            let allowance = Allowance { conditions, ..Allowance::unmutated(&self.budgets) };
            self.run(runner, name, allowance, concurrency)
        };
        let is_alone = self.pool.output.tests.alone.contains(name);
        let (first, mut concurrency) =
            run(Fixed::Randomness, if is_alone { Concurrency::Alone } else { Concurrency::Any })?;
        let (mut outcome, mut fixed) = (first.clone(), Fixed::Randomness);
        let mut failures = 0;
        for next in [Fixed::Randomness, Fixed::Randomness, Fixed::Nothing, Fixed::Nothing] {
            let has_hung = outcome.status == Status::Failed(Cause::Time);
            if outcome.status == Status::Passed
                || has_hung && (failures > 0 || self.pool.jobs() == 1)
            {
                break;
            }
            ((outcome, _), fixed, failures) = (run(next, Concurrency::Alone)?, next, failures + 1);
        }
        if outcome.status != Status::Passed {
            return Ok(Err(Red { test: name.to_owned(), outcome: first }));
        }
        let has_failed = failures > 0;
        // The test has failed and passed under the same conditions, with no other test to blame.
        let varies = match fixed {
            Fixed::Nothing => failures > 3,
            _ => failures > usize::from(self.pool.jobs() > 1),
        };
        if has_failed && fixed != Fixed::Nothing && self.pool.jobs() > 1 {
            concurrency = Concurrency::Alone;
        }
        let Outcome { steps, elapsed, trace, entered, mut accesses, .. } = outcome;
        let variables = std::mem::take(&mut accesses.variables);
        let (name, micros) = (name.to_owned(), elapsed.as_micros() as u64);
        let test = ProbedTest {
            name,
            fixed,
            steps,
            trace: trace.digest,
            micros,
            varies,
            concurrency,
            variables,
        };
        Ok(Ok(Probed { test, trace, entered, accesses, has_failed }))
    }

    /// Proves that a mutant's code runs when it is switched on. A few are tried, since a test
    /// may not reach the same code twice.
    fn check_the_switch(&self, probed: &[Probed]) -> Result<(), PlanError> {
        // A plain edit is too dear for this, and has no switch to check.
        let is_switched = |it: &&Ordinal| !self.pool.output.tests.edits.contains(it);
        let first_reached = |it: &Probed| {
            it.trace.reached.as_ref().filter(|_| !it.test.varies)?.iter().find(is_switched).copied()
        };
        let mut checks: Vec<_> =
            probed.iter().filter_map(|it| Some((&it.test, first_reached(it)?))).collect();
        checks.sort_by_key(|(test, _)| test.micros);
        for &(test, mutant) in checks.iter().take(SELF_CHECKS) {
            let (on, allowance) = (Switch::On(mutant), Allowance::for_test(test, &self.budgets));
            let fired = self.pool.map(&[()], |runner, ()| {
                let (outcome, _) =
                    self.pool.run(runner, &test.name, on, allowance, test.concurrency)?;
                Ok::<_, PlanError>(outcome.has_fired || outcome.status == Status::NotLoaded)
            })?;
            if fired == [true] {
                return Ok(());
            }
        }
        checks.first().map_or(Ok(()), |(test, _)| Err(PlanError::SwitchIsDead(test.name.clone())))
    }
}

/// A test that does not pass, with its first run.
struct Red {
    test: String,
    outcome: Outcome,
}

#[cfg(test)]
mod tests;
