//! What one test says about one mutant, once chance and the other jobs are ruled out.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use mutare_language::{Allowance, Outcome, Runner, Status, Switch};
use mutare_schema::{Budgets, Cause, Concurrency, Ordinal, ProbedTest, TestIndex};
use mutare_store::without_variables;

use crate::trust::{Trust, TrustLevel};
use crate::{JobPool, RunError, machine_check};

const NOTED_LINE_CHARS: usize = 200;
/// While a run with the mutant on costs less than so many without, it is worth its turn.
const DEARER: u32 = 10;
/// A run with the mutant off that costs so many with it on gets only its first turn.
const CHEAPER: u32 = 2;
/// How many runs show whether an erratic test can pass, or always does.
const RUNS_OF_A_VARYING_TEST: usize = 8;
/// How often, and at most for how long, a test that did not behave is run to see if it is flaky.
const INVESTIGATION: (usize, Duration) = (40, Duration::from_secs(60));

pub struct KillCheck<'a> {
    pool: &'a JobPool,
    tests: &'a [ProbedTest],
    budgets: Budgets,
    trust: Vec<Trust>,
}

/// Whose probe a plan holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProbeOrigin {
    Own,
    Foreign,
}

/// A test that a verdict rests on, and how far it was trusted then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SupportingTest {
    pub test: TestIndex,
    pub level: TrustLevel,
}

pub enum Evidence {
    /// It ran the mutant's code, and passed.
    Passes,
    /// It passed, but that alone shows nothing: it did not run the mutant's code, or it varies.
    MayPass,
    Kills(Cause, String),
    /// It failed, and then passed. [`KillCheck::run`] never ends with this.
    Flaky,
    FailsUnmutated,
    /// It passed without running the mutant's code, which its probe did.
    Skips,
    ProvesNothing(String),
    /// As `ProvesNothing`, where the cause is more likely the mutant than the test's company.
    Unreadable(String),
    Unviable,
    NotLoaded,
}

impl<'a> KillCheck<'a> {
    pub fn new(
        pool: &'a JobPool,
        tests: &'a [ProbedTest],
        budgets: Budgets,
        probe: ProbeOrigin,
    ) -> Self {
        let trust = tests.iter().map(|test| Trust::of(test, probe == ProbeOrigin::Own)).collect();
        Self { pool, tests, budgets, trust }
    }

    pub fn support(&self, test: TestIndex) -> SupportingTest {
        SupportingTest { test, level: self.trust[test.index()].level() }
    }

    /// How many more runs a failure of it would take to confirm.
    pub fn confirming_runs(&self, test: TestIndex) -> u32 {
        2 * (self.trust[test.index()].convincing_failures() - 1)
    }

    /// Whether it has failed to do the same each time, even if its company may have been the cause.
    pub fn has_misbehaved(&self, test: TestIndex) -> bool {
        self.trust[test.index()].has_misbehaved()
    }

    /// A test that does not behave the same each time may be sharing a port or a file with another
    /// job, so from then on it runs alone.
    pub fn run(
        &self,
        runner: &mut dyn Runner,
        index: TestIndex,
        mutant: Ordinal,
    ) -> Result<Evidence, RunError> {
        let (test, trust) = (&self.tests[index.index()], &self.trust[index.index()]);
        let mut is_compared = trust.is_compared.lock();
        if !*is_compared {
            machine_check::compare(self.pool, runner, test, trust, &self.budgets)?;
            *is_compared = true;
        }
        drop(is_compared);
        let mut runs = Runs {
            kill_check: self,
            runner,
            test,
            trust,
            mutant,
            concurrency: trust.concurrency(),
        };
        let mut needs_repeats = trust.level() == TrustLevel::Doubted;
        loop {
            runs.concurrency = trust.concurrency();
            let ran_beside_others = self.pool.jobs() > 1 && runs.concurrency == Concurrency::Any;
            if trust.varies() {
                return runs.look_for_a_pass();
            }
            let mut evidence = runs.confirm()?;
            match evidence {
                Evidence::MayPass | Evidence::NotLoaded => return Ok(evidence),
                Evidence::Flaky => needs_repeats = true,
                Evidence::Unreadable(_) if ran_beside_others => {
                    // If it is the same alone, the mutant is the cause, and the test is not erratic.
                    runs.concurrency = Concurrency::Alone;
                    evidence = runs.confirm()?;
                }
                _ => {}
            }
            match evidence {
                Evidence::FailsUnmutated | Evidence::Skips if !ran_beside_others => {
                    trust.note_that_it_varies()
                }
                Evidence::Flaky | Evidence::FailsUnmutated | Evidence::Skips => {
                    trust.note_that_it_misbehaved();
                    runs.investigate()?;
                }
                Evidence::ProvesNothing(_) => trust.keep_alone(),
                _ => {}
            }
            let was_disturbed = ran_beside_others && trust.concurrency() == Concurrency::Alone;
            match evidence {
                Evidence::Passes if !needs_repeats => return Ok(evidence),
                _ if was_disturbed || trust.varies() => {}
                Evidence::Flaky => return runs.repeat(Evidence::Passes),
                Evidence::Passes | Evidence::Kills(Cause::Failed | Cause::Crashed, _)
                    if needs_repeats =>
                {
                    return runs.repeat(evidence);
                }
                evidence => return Ok(evidence),
            }
        }
    }
}

/// The runs of one test for one mutant.
struct Runs<'a, 'run> {
    kill_check: &'a KillCheck<'run>,
    runner: &'a mut dyn Runner,
    test: &'a ProbedTest,
    trust: &'a Trust,
    mutant: Ordinal,
    concurrency: Concurrency,
}

impl Runs<'_, '_> {
    fn allowance(&self) -> Allowance {
        Allowance::for_test(self.test, &self.kill_check.budgets)
    }

    /// With what it cost, any build or start included.
    fn run(&mut self, switch: Switch) -> Result<(Outcome, Duration), RunError> {
        let (started, allowance) = (Instant::now(), self.allowance());
        let (outcome, _) = self.kill_check.pool.run(
            self.runner,
            &self.test.name,
            switch,
            allowance,
            self.concurrency,
        )?;
        if outcome.status == Status::Passed {
            self.trust.note_a_pass();
        }
        Ok((outcome, started.elapsed()))
    }

    /// What a run with the mutant on shows by itself. A failure shows nothing yet.
    fn read(&self, outcome: &Outcome) -> Result<Evidence, Cause> {
        let must_fire = self.kill_check.pool.metamutant.tests.selects_exactly
            && (self.test.trace.is_some() || self.test.varies);
        Ok(match outcome.status {
            Status::Failed(cause) => return Err(cause),
            Status::Passed if outcome.has_fired => Evidence::Passes,
            Status::Passed if must_fire => Evidence::Skips,
            Status::Passed => Evidence::MayPass,
            Status::Signalled(signal) => Evidence::ProvesNothing(format!("was ended by signal {signal}")),
            Status::Unviable => Evidence::Unviable,
            Status::NotLoaded => Evidence::NotLoaded,
            Status::MayNotParse => Evidence::Unreadable(
                "fails just as it does when the file does not parse; give a build command that fails on a syntax error".to_owned(),
            ),
            Status::Unreadable => unreadable(outcome),
        })
    }

    /// A failure is a kill when the test passes with the mutant off, and fails again with it on, until
    /// chance is ruled out. The two take turns, unless one costs far more than the other.
    fn confirm(&mut self) -> Result<Evidence, RunError> {
        let on = Switch::On(self.mutant);
        let (mut failed, mut cost) = self.run(on)?;
        let mut cause = match self.read(&failed) {
            Ok(evidence) => return Ok(evidence),
            Err(cause) => cause,
        };
        let (mut off, mut cost_off) = self.run(Switch::Off)?;
        let mut failures = 1;
        while failures < self.trust.convincing_failures() {
            if failures > 1 && cost_off < cost * CHEAPER {
                (off, cost_off) = self.run(Switch::Off)?;
            }
            if off.status != Status::Passed {
                return Ok(Evidence::FailsUnmutated);
            }
            if failures == 1 || cost < cost_off * DEARER {
                (failed, cost) = self.run(on)?;
                (failures, cause) = match self.read(&failed) {
                    Err(cause) => (failures + 1, cause),
                    Ok(Evidence::Passes | Evidence::MayPass | Evidence::Skips) => {
                        return Ok(Evidence::Flaky);
                    }
                    Ok(Evidence::Unviable) => return Ok(unreadable(&failed)),
                    Ok(evidence) => return Ok(evidence),
                };
            }
            let doubt = match cause {
                Cause::Time if !off.is_well_inside(self.allowance()) => {
                    "ran out of time, but is slow with the mutant off too"
                }
                _ if !failed.has_fired => "failed without reaching the mutant",
                _ => continue,
            };
            return Ok(Evidence::ProvesNothing(doubt.to_owned()));
        }
        Ok(Evidence::Kills(cause, failed.output))
    }

    /// A test that is steady with no mutant on may still draw its inputs by chance. So once a failure
    /// of it has not repeated, a pass or a kill must.
    fn repeat(&mut self, evidence: Evidence) -> Result<Evidence, RunError> {
        for _ in 0..RUNS_OF_A_VARYING_TEST {
            let (outcome, _) = self.run(Switch::On(self.mutant))?;
            let again = (self.read(&outcome), &evidence);
            if !matches!(
                again,
                (Ok(Evidence::Passes), Evidence::Passes) | (Err(_), Evidence::Kills(..))
            ) {
                self.trust.note_an_erratic_mutant(self.mutant);
                return Ok(Evidence::ProvesNothing(
                    "fails only at times with the mutant on".to_owned(),
                ));
            }
        }
        Ok(evidence)
    }

    /// A varying test kills nothing. It only stands in the way of `survived`, unless it can pass.
    fn look_for_a_pass(&mut self) -> Result<Evidence, RunError> {
        for _ in 0..RUNS_OF_A_VARYING_TEST {
            let (outcome, _) = self.run(Switch::On(self.mutant))?;
            match self.read(&outcome) {
                Ok(Evidence::Passes | Evidence::MayPass) => return Ok(Evidence::MayPass),
                Ok(Evidence::Skips) | Err(Cause::Failed | Cause::Crashed) => {}
                Ok(evidence) => return Ok(evidence),
                Err(Cause::Steps | Cause::Memory | Cause::Time) => break,
            }
        }
        Ok(Evidence::ProvesNothing(
            "is flaky, and was not seen to pass after reaching the mutant".to_owned(),
        ))
    }

    fn investigate(&mut self) -> Result<(), RunError> {
        if self.trust.is_investigated.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        let ((runs, longest), started) = (INVESTIGATION, Instant::now());
        self.concurrency = Concurrency::Alone;
        for _ in (0..runs).take_while(|_| started.elapsed() < longest) {
            let (outcome, _) = self.run(Switch::Probe)?;
            if outcome.status != Status::Passed || outcome.trace.digest != self.test.trace {
                self.trust.note_that_it_varies();
                break;
            }
        }
        Ok(())
    }
}

fn unreadable(outcome: &Outcome) -> Evidence {
    let output = without_variables(&outcome.output);
    let last: String =
        output.lines().next_back().unwrap_or_default().chars().take(NOTED_LINE_CHARS).collect();
    Evidence::Unreadable(format!(
        "printed neither a result nor a build error, and ended with {last:?}"
    ))
}
