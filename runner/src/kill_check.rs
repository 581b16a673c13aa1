//! What one test says about one mutant, once chance and the other jobs are ruled out.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use mutare_language::{Allowance, LanguageError, Outcome, Runner, Status, Switch};
use mutare_schema::{Budgets, Cause, Concurrency, Ordinal, ProbedTest, Shown, TestIndex};
use mutare_store::without_variables;

use self::Finding::{Deviates, Flaky, Shows, Unreadable};
use crate::trust::{Trust, TrustLevel};
use crate::{Footprint, JobPool, machine_check};

const NOTED_LINE_CHARS: usize = 200;
/// `confirm` skips a run with the mutant on if that costs this many times one with it off. The
/// passes then lower the number of failures that it needs.
const SKIP_ON_RUN_RATIO: u32 = 10;
/// A run with the mutant off is not repeated if it costs this many times one with the mutant on.
const SKIP_OFF_RUN_RATIO: u32 = 2;
/// How many runs show whether an erratic test can pass, or always does.
const RUNS_OF_A_VARYING_TEST: usize = 8;
/// How often, and at most for how long, a test that did not behave is run to see if it is flaky.
const INVESTIGATION: (usize, Duration) = (40, Duration::from_secs(60));
const MAY_NOT_PARSE: &str = "fails just as it does when the file does not parse; give a build \
                             command that fails on a syntax error";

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
    /// Foreign, as is the build. What cannot be done with that is left for a worker that builds.
    Bundled,
}

/// A test that a verdict rests on, and how far it was trusted then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SupportingTest {
    pub test: TestIndex,
    pub level: TrustLevel,
}

pub enum Judgement {
    /// The test ran the mutant's code, and passed.
    Passes,
    /// The test passed, which alone shows nothing: it did not run the mutant's code, or it varies.
    MayPass,
    Kills(Cause, String),
    ProvesNothing(String),
    Unviable,
    NotLoaded,
}

impl Judgement {
    fn shown(&self) -> Option<Shown> {
        match self {
            Self::Passes => Some(Shown::Pass),
            Self::MayPass => Some(Shown::Miss),
            Self::Kills(cause, _) => Some(Shown::Kill(*cause)),
            Self::ProvesNothing(_) => None,
            Self::Unviable => Some(Shown::Unviable),
            Self::NotLoaded => Some(Shown::NotLoaded),
        }
    }
}

/// What some runs showed, before the test's own faults are weighed.
enum Finding {
    Shows(Judgement),
    /// The test failed with the mutant on, and then passed.
    Flaky,
    /// Unlike in its probe, the test failed with the mutant off, or passed without reaching it.
    Deviates,
    /// The output proves nothing, and the cause is more likely the mutant than another job.
    Unreadable(String),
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

    /// How many more runs a failure of the test would take to confirm.
    pub fn confirming_runs(&self, test: TestIndex) -> u32 {
        2 * (self.trust[test.index()].convincing_failures() - 1)
    }

    /// Whether the test has not done the same each time, even if another job may be the cause.
    pub fn has_misbehaved(&self, test: TestIndex) -> bool {
        self.trust[test.index()].has_misbehaved()
    }

    pub fn run(
        &self,
        runner: &mut dyn Runner,
        index: TestIndex,
        mutant: Ordinal,
    ) -> Result<Judgement, LanguageError> {
        let (test, trust) = (&self.tests[index.index()], &self.trust[index.index()]);
        let mut matches_the_probe = trust.matches_the_probe.lock();
        let compared = match &*matches_the_probe {
            Some(known) => known.clone(),
            None => machine_check::compare(self.pool, runner, test, trust, &self.budgets)?,
        };
        matches_the_probe.insert(compared).clone().map_err(LanguageError::TestDiffers)?;
        drop(matches_the_probe);
        let concurrency = trust.concurrency();
        let mut runs =
            Runs { kill_check: self, runner, test, trust, mutant, concurrency, footprint: None };
        let judgement = runs.decide()?;
        let is_steady = trust.level() == TrustLevel::Steady && !trust.has_misbehaved();
        if let (Some(recorder), Some(shown), Some(footprint), true) =
            (&self.pool.recorder, judgement.shown(), runs.footprint, is_steady)
        {
            recorder.note(mutant, &test.name, shown, footprint);
        }
        Ok(judgement)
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
    /// Of those with the mutant on.
    footprint: Option<Footprint>,
}

impl Runs<'_, '_> {
    /// Starts again whenever the test loses the trust that its runs were made under.
    fn decide(&mut self) -> Result<Judgement, LanguageError> {
        let trust = self.trust;
        let mut needs_repeats = trust.level() == TrustLevel::Doubted;
        loop {
            self.concurrency = trust.concurrency();
            let was_alone = self.kill_check.pool.is_alone(self.concurrency);
            if trust.varies() {
                return self.look_for_a_pass();
            }
            let mut finding = self.confirm()?;
            if let Shows(judgement @ (Judgement::MayPass | Judgement::NotLoaded)) = finding {
                return Ok(judgement);
            }
            needs_repeats |= matches!(finding, Flaky);
            if matches!(finding, Unreadable(_)) && !was_alone {
                // If the same happens alone, the mutant is the cause, and the test is not erratic.
                self.concurrency = Concurrency::Alone;
                finding = self.confirm()?;
            }
            self.lower_trust(&finding, was_alone)?;
            let was_disturbed = !was_alone && trust.concurrency() == Concurrency::Alone;
            return match finding {
                Shows(Judgement::Passes) if !needs_repeats => Ok(Judgement::Passes),
                _ if was_disturbed || trust.varies() => continue,
                Deviates => unreachable!("a test that deviates loses trust"),
                Flaky | Shows(Judgement::Passes) => self.repeat(Judgement::Passes),
                Shows(kill @ Judgement::Kills(Cause::Failed | Cause::Crashed, _))
                    if needs_repeats =>
                {
                    self.repeat(kill)
                }
                Shows(judgement) => Ok(judgement),
                Unreadable(why) => Ok(Judgement::ProvesNothing(why)),
            };
        }
    }

    /// A test that does not behave the same each time may be sharing a port or a file with another
    /// job, so from then on it runs alone. If it was alone already, it varies.
    fn lower_trust(&mut self, finding: &Finding, was_alone: bool) -> Result<(), LanguageError> {
        match finding {
            Deviates if was_alone => self.trust.note_that_it_varies(),
            Deviates | Flaky => {
                self.trust.note_that_it_misbehaved();
                self.investigate()?;
            }
            Shows(Judgement::ProvesNothing(_)) => self.trust.keep_alone(),
            Shows(_) | Unreadable(_) => {}
        }
        Ok(())
    }

    fn allowance(&self) -> Allowance {
        Allowance::for_test(self.test, &self.kill_check.budgets)
    }

    /// Also gives what the run cost, any build or start included.
    fn run(&mut self, switch: Switch) -> Result<(Outcome, Duration), LanguageError> {
        let (started, allowance) = (Instant::now(), self.allowance());
        let (pool, name) = (self.kill_check.pool, &self.test.name);
        let (outcome, _) = pool.run(self.runner, name, switch, allowance, self.concurrency)?;
        if outcome.status == Status::Passed {
            self.trust.note_a_pass();
        }
        if switch == Switch::On(self.mutant) {
            let all = self.footprint.take().into_iter().chain([Footprint::of(&outcome)]);
            self.footprint = all.reduce(Footprint::join);
        }
        Ok((outcome, started.elapsed()))
    }

    /// What a run with the mutant on shows by itself, or the cause of the test's failure, which
    /// shows nothing until it is confirmed.
    fn read(&self, outcome: &Outcome) -> Result<Finding, Cause> {
        let must_fire = self.kill_check.pool.output.tests.selects_exactly
            && (self.test.trace.is_some() || self.test.varies);
        Ok(match outcome.status {
            Status::Failed(cause) => return Err(cause),
            Status::Passed if outcome.has_fired => Shows(Judgement::Passes),
            Status::Passed if must_fire => Deviates,
            Status::Passed => Shows(Judgement::MayPass),
            Status::Signalled(signal) => {
                Shows(Judgement::ProvesNothing(format!("was ended by signal {signal}")))
            }
            Status::Unviable => Shows(Judgement::Unviable),
            Status::NotLoaded => Shows(Judgement::NotLoaded),
            Status::MayNotParse => Unreadable(MAY_NOT_PARSE.to_owned()),
            Status::Unreadable => unreadable(outcome),
        })
    }

    /// A failure is a kill when the test passes with the mutant off, and fails again with it on,
    /// until chance is ruled out. The two take turns, unless one costs far more than the other.
    fn confirm(&mut self) -> Result<Finding, LanguageError> {
        let on = Switch::On(self.mutant);
        let (mut failed, mut cost) = self.run(on)?;
        let mut cause = match self.read(&failed) {
            Ok(finding) => return Ok(finding),
            Err(cause) => cause,
        };
        let (mut off, mut cost_off) = self.run(Switch::Off)?;
        let mut failures = 1;
        while failures < self.trust.convincing_failures() {
            if failures > 1 && cost_off < cost * SKIP_OFF_RUN_RATIO {
                (off, cost_off) = self.run(Switch::Off)?;
            }
            if off.status != Status::Passed {
                return Ok(Deviates);
            }
            if failures == 1 || cost < cost_off * SKIP_ON_RUN_RATIO {
                (failed, cost) = self.run(on)?;
                (failures, cause) = match self.read(&failed) {
                    Err(cause) => (failures + 1, cause),
                    Ok(_) if failed.status == Status::Passed => return Ok(Flaky),
                    Ok(Shows(Judgement::Unviable)) => return Ok(unreadable(&failed)),
                    Ok(finding) => return Ok(finding),
                };
            }
            let doubt = match cause {
                Cause::Time if !off.is_well_inside(self.allowance()) => {
                    "ran out of time, but is slow with the mutant off too"
                }
                _ if !failed.has_fired => "failed without reaching the mutant",
                _ => continue,
            };
            return Ok(Shows(Judgement::ProvesNothing(doubt.to_owned())));
        }
        Ok(Shows(Judgement::Kills(cause, failed.output)))
    }

    /// A test that is steady with no mutant on may still draw its inputs by chance. So once one of
    /// its failures has not repeated, a pass or a kill counts only if it repeats.
    fn repeat(&mut self, judgement: Judgement) -> Result<Judgement, LanguageError> {
        for _ in 0..RUNS_OF_A_VARYING_TEST {
            let (outcome, _) = self.run(Switch::On(self.mutant))?;
            let is_the_same = match self.read(&outcome) {
                Ok(again) => {
                    matches!((again, &judgement), (Shows(Judgement::Passes), Judgement::Passes))
                }
                Err(_) => matches!(judgement, Judgement::Kills(..)),
            };
            if !is_the_same {
                self.trust.note_an_erratic_mutant(self.mutant);
                let doubt = "fails only at times with the mutant on";
                return Ok(Judgement::ProvesNothing(doubt.to_owned()));
            }
        }
        Ok(judgement)
    }

    /// A varying test kills nothing. It only stands in the way of `survived`, unless it can pass.
    fn look_for_a_pass(&mut self) -> Result<Judgement, LanguageError> {
        for _ in 0..RUNS_OF_A_VARYING_TEST {
            let (outcome, _) = self.run(Switch::On(self.mutant))?;
            match self.read(&outcome) {
                Ok(Shows(Judgement::Passes)) => return Ok(Judgement::MayPass),
                Ok(Shows(judgement)) => return Ok(judgement),
                Ok(Unreadable(why)) => return Ok(Judgement::ProvesNothing(why)),
                Ok(Deviates | Flaky) | Err(Cause::Failed | Cause::Crashed) => {}
                Err(Cause::Steps | Cause::Memory | Cause::Time) => break,
            }
        }
        let doubt = "is flaky, and was not seen to pass after reaching the mutant";
        Ok(Judgement::ProvesNothing(doubt.to_owned()))
    }

    fn investigate(&mut self) -> Result<(), LanguageError> {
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

fn unreadable(outcome: &Outcome) -> Finding {
    let output = without_variables(&outcome.output);
    let last: String =
        output.lines().next_back().unwrap_or_default().chars().take(NOTED_LINE_CHARS).collect();
    Unreadable(format!("printed neither a result nor a build error, and ended with {last:?}"))
}
