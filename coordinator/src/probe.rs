//! The run of the unmutated suite: the baseline, and what each test reaches.

use mutare_languages::{Allowance, Group, Outcome, Runner, Status, Switch};
use mutare_schema::{Budgets, Company, Ordinal, ProbedTest};

use crate::loners::find_loners;
use crate::{Floor, PlanError, Progress};

const SELF_CHECKS: usize = 5;

pub(crate) struct Probed {
    pub(crate) test: ProbedTest,
    /// `None` if the record is in doubt.
    pub(crate) reached: Option<Vec<Ordinal>>,
}

pub(crate) struct Prober<'a, 'suite> {
    pub(crate) floor: &'a Floor<'suite>,
    pub(crate) budgets: Budgets,
    pub(crate) progress: &'a dyn Progress,
}

impl Prober<'_, '_> {
    /// The tests of the first way in which each group passes.
    pub(crate) fn probe(&self, groups: &[Group]) -> Result<Vec<Probed>, PlanError> {
        let preferred: Vec<&String> =
            groups.iter().filter_map(|group| group.ways.first()).flatten().collect();
        if preferred.is_empty() {
            return Err(PlanError::NoTests);
        }
        self.progress.phase("Probing", Some(preferred.len()));
        let mut results = self
            .floor
            .share_out(&preferred, |runner, name| {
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
        find_loners(self.floor, &self.budgets, self.progress, &mut probed)?;
        self.check_the_switch(&probed)?;
        Ok(probed)
    }

    fn another_way(&self, ways: &[Vec<String>], red: Red) -> Result<Vec<Probed>, PlanError> {
        for way in ways {
            let results = self.floor.share_out(way, |runner, name| self.baseline(runner, name))?;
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
            Status::Unreadable => "printed no test result".to_owned(),
            Status::Passed => unreachable!("only a test that did not pass is red"),
        };
        let output = String::from_utf8_lossy(&red.outcome.output).trim().to_owned();
        Err(PlanError::RedBaseline { test: red.test, how, output })
    }

    fn baseline(
        &self,
        runner: &mut dyn Runner,
        name: &str,
    ) -> Result<Result<Probed, Red>, PlanError> {
        let mut run = |company| {
            self.floor.run(
                runner,
                name,
                Switch::Probe,
                Allowance::unmutated(&self.budgets),
                company,
            )
        };
        let (mut outcome, mut company) = run(Company::Any)?;
        if outcome.status != Status::Passed && self.floor.jobs() > 1 {
            (outcome, company) = run(Company::Alone)?;
        }
        if outcome.status != Status::Passed {
            return Ok(Err(Red { test: name.to_owned(), outcome }));
        }
        let micros = outcome.elapsed.as_micros() as u64;
        let test = ProbedTest { name: name.to_owned(), steps: outcome.steps, micros, company };
        Ok(Ok(Probed { test, reached: outcome.reached }))
    }

    /// Proves that a mutant's code runs when it is switched on. A few are tried, since a test
    /// may not reach the same code twice.
    fn check_the_switch(&self, probed: &[Probed]) -> Result<(), PlanError> {
        let first_reached = |it: &Probed| it.reached.as_ref()?.first().copied();
        let mut checks: Vec<_> =
            probed.iter().filter_map(|it| Some((&it.test, first_reached(it)?))).collect();
        checks.sort_by_key(|(test, _)| test.micros);
        for check in checks.iter().take(SELF_CHECKS) {
            let fired = self.floor.share_out(&[check], |runner, (test, mutant)| {
                let allowance = Allowance::for_test(test, &self.budgets);
                let (outcome, _) = self.floor.run(
                    runner,
                    &test.name,
                    Switch::On(*mutant),
                    allowance,
                    test.company,
                )?;
                Ok::<_, PlanError>(outcome.reached == Some(vec![*mutant]))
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
