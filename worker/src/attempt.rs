//! The trial of one mutant: its tests, until one is confirmed to fail.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use mutare_coordinator::Floor;
use mutare_languages::{Allowance, LanguageError, Outcome, Runner, Status, Switch};
use mutare_schema::{
    AttemptId, Cause, Company, Kill, Manifest, Note, Ordinal, Plan, Route, TestIndex, Verdict,
};
use mutare_store::without_credentials;

use crate::ranking::Ranking;

const NOTED_TESTS: usize = 8;
const NOTED_OUTPUT_BYTES: usize = 2000;
const NOTED_LINE_CHARS: usize = 200;
/// A timeout counts only if the same test, mutant off, takes at most this part of its time.
const WELL_INSIDE: u32 = 5;

pub(crate) struct Measured {
    pub(crate) mutant: Ordinal,
    pub(crate) verdict: Verdict,
    /// `None` when no test had to run.
    pub(crate) note: Option<Note>,
}

pub(crate) struct Judge<'a> {
    manifest: &'a Manifest,
    plan: &'a Plan,
    pub(crate) floor: Floor<'a>,
    pub(crate) ranking: Ranking<'a>,
    /// For each test, whether it has been found to need the machine to itself.
    alone: Vec<AtomicBool>,
}

/// What one test says about one mutant.
enum Evidence {
    Passes,
    Kills(Cause, Vec<u8>),
    /// It failed, and then passed.
    Flaky,
    ProvesNothing(String),
    /// With the last line that it printed.
    Unreadable(String),
    Unviable,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(manifest: &'a Manifest, plan: &'a Plan, floor: Floor<'a>) -> Self {
        let alone =
            plan.tests.iter().map(|test| AtomicBool::new(test.company == Company::Alone)).collect();
        let ranking = Ranking::default();
        for lead in &plan.leads {
            ranking.learn(&manifest.map[lead.mutant], lead.killer.as_slice());
        }
        Self { manifest, plan, floor, ranking, alone }
    }

    pub(crate) fn attempt(
        &self,
        runner: &mut dyn Runner,
        ordinal: Ordinal,
    ) -> Result<Measured, LanguageError> {
        let (reach, doubt) = match self.plan.routes[ordinal.index()] {
            Route::Settled(verdict) => {
                return Ok(Measured { mutant: ordinal, verdict, note: None });
            }
            Route::Tests(reach) => (reach, None),
            Route::KillOnly(reach) => {
                (reach, Some("it is reached in a process where no switch works".to_owned()))
            }
        };
        let (mutant, started) = (&self.manifest.map[ordinal], Instant::now());
        let attempt = AttemptId::new(self.plan.run, mutant.id);
        let mut note = Note {
            kill: None,
            alike: self.plan.alike_tests(ordinal).try_into().ok(),
            doubt,
            flaky: Vec::new(),
            tests: Vec::new(),
            micros: 0,
            attempt,
            test_count: 0,
        };

        let mut is_viable = true;
        let mut order =
            self.ranking.order(mutant, &self.plan.reach[reach.index()], &self.plan.tests);
        if let Ok(found) = self.plan.leads.binary_search_by_key(&ordinal, |lead| lead.mutant) {
            let passed = &self.plan.leads[found].passed;
            order.retain(|test| !passed.contains(test));
            let names = passed.iter().map(|test| self.plan.tests[test.index()].name.clone());
            (note.tests, note.test_count) =
                (names.take(NOTED_TESTS).collect(), passed.len() as u32);
        }
        order.sort_by_cached_key(|test| {
            self.floor.suite().setup_cost(&self.plan.tests[test.index()], ordinal)
        });
        for (position, &test) in order.iter().enumerate() {
            let name = &self.plan.tests[test.index()].name;
            note.test_count += 1;
            note.tests.extend((note.tests.len() < NOTED_TESTS).then(|| name.clone()));
            match self.hear(runner, test, ordinal, &mut note.flaky)? {
                Evidence::Passes | Evidence::Flaky => {}
                Evidence::ProvesNothing(why) => note.doubt = Some(format!("`{name}` {why}")),
                Evidence::Unreadable(last) => {
                    let why = "printed neither a result nor a build error";
                    note.doubt = Some(format!("`{name}` {why}, and ended with {last:?}"));
                }
                Evidence::Unviable => {
                    (is_viable, note.doubt) = (false, None);
                    break;
                }
                Evidence::Kills(cause, output) => {
                    let output = without_credentials(&String::from_utf8_lossy(&output));
                    let tail =
                        &output.as_bytes()[output.len().saturating_sub(NOTED_OUTPUT_BYTES)..];
                    let output = String::from_utf8_lossy(tail).into_owned();
                    (note.kill, note.doubt) =
                        (Some(Kill { test: name.clone(), cause, output }), None);
                    self.ranking.learn(mutant, &order[..=position]);
                    break;
                }
            }
        }
        note.micros = started.elapsed().as_micros() as u64;
        let verdict = match (&note.kill, &note.doubt) {
            _ if !is_viable => Verdict::Unviable,
            (Some(_), _) => Verdict::Killed,
            (None, Some(_)) => Verdict::Unmeasured,
            (None, None) => Verdict::Survived,
        };
        Ok(Measured { mutant: ordinal, verdict, note: Some(note) })
    }

    /// A test that does not behave the same each time may be sharing a port or a file with another
    /// job, so from then on it runs alone.
    fn hear(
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
                let name = &self.plan.tests[test.index()].name;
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
        let test = &self.plan.tests[index.index()];
        let allowance = Allowance::for_test(test, &self.manifest.policy.budgets);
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
            Status::Failed(Cause::Time) if off.elapsed * WELL_INSIDE > allowance.time => {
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

#[cfg(test)]
mod tests;
