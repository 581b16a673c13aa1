//! The run of the unmutated suite: the baseline, and what each test reaches.

use mutare_language::{
    Allowance, Outcome, Runner, Status, Switch, TestGroup, conditions, writable_hint,
};
use mutare_runner::{JobPool, Progress};
use mutare_sandbox::{Accesses, Conditions};
use mutare_schema::{Budgets, Cause, Concurrency, Fixed, Ordinal, ProbedTest};

use crate::PlanError;

const SELF_CHECKS: usize = 5;

#[derive(Clone, Default)]
pub(crate) struct Probed {
    pub(crate) test: ProbedTest,
    /// `None` if the record is in doubt.
    pub(crate) reached: Option<Vec<Ordinal>>,
    pub(crate) accesses: Accesses,
    /// Whether its first run failed.
    pub(crate) has_failed: bool,
}

pub(crate) struct Prober<'a, 'suite> {
    pub(crate) pool: &'a JobPool<'suite>,
    pub(crate) budgets: Budgets,
    pub(crate) may_fix_the_date: bool,
    pub(crate) progress: &'a dyn Progress,
}

impl Prober<'_, '_> {
    /// The tests of the first way in which each group passes.
    pub(crate) fn probe(&self, groups: &[TestGroup]) -> Result<Vec<Probed>, PlanError> {
        let preferred: Vec<&String> =
            groups.iter().filter_map(|group| group.ways.first()).flatten().collect();
        if preferred.is_empty() {
            return Err(PlanError::NoTests);
        }
        self.progress.phase("Probing", Some(preferred.len()));
        let mut results = self
            .pool
            .map(&preferred, |runner, name| {
                self.baseline(runner, name).inspect(|_| self.progress.step(None))
            })?
            .into_iter();

        let mut probed = Vec::new();
        for (first, others) in groups.iter().filter_map(|group| group.ways.split_first()) {
            let of_group: Vec<_> = results.by_ref().take(first.len()).collect();
            match of_group.into_iter().collect::<Result<Vec<_>, _>>() {
                Ok(passed) => probed.extend(passed),
                Err(red) => probed.extend(self.another_way(others, red)?),
            }
        }
        self.repeat(&mut probed)?;
        self.check_the_switch(&probed)?;
        Ok(probed)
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
        let output = String::from_utf8_lossy(&red.outcome.output).trim().to_owned()
            + &writable_hint(&red.outcome.accesses.refused);
        Err(PlanError::RedBaseline { test: red.test, how, output })
    }

    fn baseline(
        &self,
        runner: &mut dyn Runner,
        name: &str,
    ) -> Result<Result<Probed, Red>, PlanError> {
        let mut run = |fixed, concurrency| {
            let conditions =
                Conditions { is_logged: fixed != Fixed::Nothing, ..conditions(name, fixed) };
            let allowance = Allowance { conditions, ..Allowance::unmutated(&self.budgets) };
            self.pool.run(runner, name, Switch::Probe, allowance, concurrency)
        };
        let (first, mut concurrency) = run(Fixed::Randomness, Concurrency::Any)?;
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
        // It has failed and passed under the same conditions, with no other test to blame.
        let varies = match fixed {
            Fixed::Nothing => failures > 3,
            _ => failures > usize::from(self.pool.jobs() > 1),
        };
        if has_failed && fixed != Fixed::Nothing && self.pool.jobs() > 1 {
            concurrency = Concurrency::Alone;
        }
        let Outcome { steps, elapsed, reached, trace, mut accesses, .. } = outcome;
        let variables = std::mem::take(&mut accesses.variables);
        let (name, micros) = (name.to_owned(), elapsed.as_micros() as u64);
        let test = ProbedTest { name, fixed, steps, trace, micros, varies, concurrency, variables };
        Ok(Ok(Probed { test, reached, accesses, has_failed }))
    }

    /// Proves that a mutant's code runs when it is switched on. A few are tried, since a test
    /// may not reach the same code twice.
    fn check_the_switch(&self, probed: &[Probed]) -> Result<(), PlanError> {
        let first_reached =
            |it: &Probed| it.reached.as_ref().filter(|_| !it.test.varies)?.first().copied();
        let mut checks: Vec<_> =
            probed.iter().filter_map(|it| Some((&it.test, first_reached(it)?))).collect();
        checks.sort_by_key(|(test, _)| test.micros);
        for check in checks.iter().take(SELF_CHECKS) {
            let fired = self.pool.map(&[check], |runner, (test, mutant)| {
                let allowance = Allowance::for_test(test, &self.budgets);
                let (outcome, _) = self.pool.run(
                    runner,
                    &test.name,
                    Switch::On(*mutant),
                    allowance,
                    test.concurrency,
                )?;
                Ok::<_, PlanError>(
                    outcome.reached == Some(vec![*mutant]) || outcome.status == Status::NotLoaded,
                )
            })?;
            if fired == [true] {
                return Ok(());
            }
        }
        checks.first().map_or(Ok(()), |(test, _)| Err(PlanError::SwitchIsDead(test.name.clone())))
    }
}

struct Red {
    test: String,
    outcome: Outcome,
}
