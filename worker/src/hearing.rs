//! What one test says about one mutant, once chance and the other jobs are ruled out.

use std::sync::atomic::{AtomicBool, Ordering};

use mutare_coordinator::Floor;
use mutare_languages::{Allowance, LanguageError, Outcome, Runner, Status, Switch};
use mutare_schema::{Budgets, Cause, Company, Ordinal, ProbedTest, TestIndex};
use mutare_store::without_credentials;

const NOTED_LINE_CHARS: usize = 200;

pub(crate) struct Hearing<'a> {
    pub(crate) floor: Floor<'a>,
    tests: &'a [ProbedTest],
    budgets: Budgets,
    /// For each test, whether it has been found to need the machine to itself.
    alone: Vec<AtomicBool>,
}

pub(crate) enum Evidence {
    Passes,
    Kills(Cause, Vec<u8>),
    /// It failed, and then passed.
    Flaky,
    ProvesNothing(String),
    /// With the last line that it printed.
    Unreadable(String),
    Unviable,
}

impl<'a> Hearing<'a> {
    pub(crate) fn new(floor: Floor<'a>, tests: &'a [ProbedTest], budgets: Budgets) -> Self {
        let alone = tests.iter().map(|it| AtomicBool::new(it.company == Company::Alone)).collect();
        Self { floor, tests, budgets, alone }
    }

    /// A test that does not behave the same each time may be sharing a port or a file with another
    /// job, so from then on it runs alone.
    pub(crate) fn hear(
        &self,
        runner: &mut dyn Runner,
        test: TestIndex,
        mutant: Ordinal,
        flaky: &mut Vec<String>,
    ) -> Result<Evidence, LanguageError> {
        loop {
            let company = self.company(test);
            let mut evidence = self.confirm(runner, test, mutant, company)?;
            let was_in_company = self.floor.jobs() > 1 && company == Company::Any;
            if matches!(evidence, Evidence::Unreadable(_)) && was_in_company {
                // If it is the same alone, the mutant is the cause, and the test is not erratic.
                evidence = self.confirm(runner, test, mutant, Company::Alone)?;
            }
            let is_erratic = matches!(evidence, Evidence::Flaky | Evidence::ProvesNothing(_));
            if is_erratic {
                let name = &self.tests[test.index()].name;
                flaky.extend((!flaky.contains(name)).then(|| name.clone()));
                self.alone[test.index()].store(true, Ordering::Relaxed);
            }
            let was_disturbed = self.floor.jobs() > 1 && company != self.company(test);
            if !was_disturbed || matches!(evidence, Evidence::Passes) {
                return Ok(evidence);
            }
        }
    }

    /// A failure is a kill when the test then passes with the mutant off and fails again with it on.
    fn confirm(
        &self,
        runner: &mut dyn Runner,
        index: TestIndex,
        mutant: Ordinal,
        company: Company,
    ) -> Result<Evidence, LanguageError> {
        let test = &self.tests[index.index()];
        let allowance = Allowance::for_test(test, &self.budgets);
        let mut run = |switch| -> Result<Outcome, LanguageError> {
            Ok(self.floor.run(runner, &test.name, switch, allowance, company)?.0)
        };
        let signalled = |signal| Evidence::ProvesNothing(format!("was ended by signal {signal}"));
        let unreadable = |output: &[u8]| {
            let output = without_credentials(&String::from_utf8_lossy(output));
            let last = output.lines().next_back().unwrap_or_default();
            Evidence::Unreadable(last.chars().take(NOTED_LINE_CHARS).collect())
        };

        let first = run(Switch::On(mutant))?;
        match first.status {
            Status::Passed => return Ok(Evidence::Passes),
            Status::Signalled(signal) => return Ok(signalled(signal)),
            Status::Unviable => return Ok(Evidence::Unviable),
            Status::Unreadable => return Ok(unreadable(&first.output)),
            Status::Failed(_) => {}
        }
        let off = run(Switch::Off)?;
        if off.status != Status::Passed {
            return Ok(Evidence::ProvesNothing("fails with the mutant off too".to_owned()));
        }
        let again = run(Switch::On(mutant))?;
        Ok(match again.status {
            Status::Passed => Evidence::Flaky,
            Status::Unviable | Status::Unreadable => unreadable(&again.output),
            Status::Signalled(signal) => signalled(signal),
            Status::Failed(Cause::Time)
                if !Allowance::is_well_inside(off.elapsed, allowance.time) =>
            {
                Evidence::ProvesNothing(
                    "ran out of time, but is slow with the mutant off too".to_owned(),
                )
            }
            Status::Failed(_) if again.reached != Some(vec![mutant]) => {
                Evidence::ProvesNothing("failed without reaching the mutant".to_owned())
            }
            Status::Failed(cause) => Evidence::Kills(cause, again.output),
        })
    }

    fn company(&self, test: TestIndex) -> Company {
        if self.alone[test.index()].load(Ordering::Relaxed) { Company::Alone } else { Company::Any }
    }
}
