//! Jobs that run tests side by side, and make way for a test that must run alone.

use std::sync::Arc;

use mutare_language::{
    Allowance, Build, BuildOutput, LanguageError, Outcome, Runner, SharedHits, Status, Suite,
    Switch, add_shared_hits,
};
use mutare_sandbox::Log;
use mutare_schema::Concurrency;
use parking_lot::{Mutex, RwLock};

use crate::{Recorder, in_parallel};

/// A pool lasts from a build to the end of the run, as do its jobs' folders, servers and VMs.
pub struct JobPool {
    pub output: BuildOutput,
    runners: Vec<Mutex<Box<dyn Runner>>>,
    pub suite: Arc<dyn Suite>,
    /// `None` if the run leaves no evidence.
    pub recorder: Option<Arc<Recorder>>,
    /// Shared by the jobs that run a test.
    testing: RwLock<()>,
    /// Shared by the jobs that build.
    building: RwLock<()>,
}

impl JobPool {
    pub fn open(build: Build, jobs: usize) -> Result<Self, LanguageError> {
        let Build { output, suite, mut first_runner } = build;
        let jobs = output.tests.most_at_once.map_or(jobs, |most| most.min(jobs));
        let open = |job| first_runner.take().map_or_else(|| Arc::clone(&suite).runner(job), Ok);
        let runners = (0..jobs).map(open).map(|it| it.map(Mutex::new)).collect::<Result<_, _>>()?;
        let (testing, building) = Default::default();
        Ok(Self { output, runners, suite, recorder: None, testing, building })
    }

    pub fn jobs(&self) -> usize {
        self.runners.len()
    }

    /// Whether a test with this concurrency has no other beside it.
    pub fn is_alone(&self, concurrency: Concurrency) -> bool {
        self.jobs() == 1 || concurrency == Concurrency::Alone
    }

    /// Hands the items out in order until they run out or `work` fails. The results keep the order.
    pub fn map<I: Sync, T: Send, E: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut dyn Runner, &I) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        in_parallel(self.runners.iter(), items, |runner, item| work(runner.lock().as_mut(), item))
    }

    /// Also gives the concurrency that the test needs: `Alone` if it wrote to shared files.
    pub fn run(
        &self,
        runner: &mut dyn Runner,
        test: &str,
        switch: Switch,
        allowance: Allowance,
        concurrency: Concurrency,
    ) -> Result<(Outcome, Concurrency), LanguageError> {
        if let Switch::On(mutant) = switch
            && self.output.tests.edits.contains(&mutant)
        {
            let _building = self.building.read();
            // A build that proves nothing may have overrun for the others' load.
            if let Some(outcome) = runner.prepare(test, mutant, allowance)?
                && (outcome.status != Status::Unreadable || concurrency == Concurrency::Any)
            {
                return Ok((outcome, concurrency));
            }
        }
        let mut discarded = SharedHits::new();
        if concurrency == Concurrency::Any {
            let _together = self.testing.read();
            let outcome = self.run_recorded(runner, test, switch, allowance)?;
            // If any test wrote to shared files, this run may have seen that, and does not count.
            if !self.suite.is_disturbed() {
                return Ok((outcome, concurrency));
            }
            discarded = outcome.trace.shared;
        }
        let mut run_alone = || {
            let _alone = self.testing.write();
            self.restore()?;
            let mut outcome = self.run_recorded(runner, test, switch, allowance)?;
            // Shared code may act only once, as a server that fills a cache does.
            add_shared_hits(&mut outcome.trace.shared, discarded.clone());
            Ok((outcome, if self.restore()? { Concurrency::Alone } else { concurrency }))
        };
        // Another job's build is worth waiting for only if its load may have failed the test.
        let is_building = self.building.is_locked() && !self.building.is_locked_exclusive();
        if matches!(switch, Switch::On(_)) && is_building {
            let (outcome, concurrency) = run_alone()?;
            if outcome.status == Status::Passed && outcome.has_fired {
                return Ok((outcome, concurrency));
            }
        }
        let _no_builds = self.building.write();
        run_alone()
    }

    fn run_recorded(
        &self,
        runner: &mut dyn Runner,
        test: &str,
        switch: Switch,
        mut allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let Some(recorder) = &self.recorder else { return runner.run(test, switch, allowance) };
        // Only a test that has a seed passes with the library that keeps the log.
        let conditions = &mut allowance.conditions;
        let can_log = conditions.seed.is_some();
        if can_log && matches!(switch, Switch::On(_)) {
            conditions.log = conditions.log.max(Log::WithoutVariables);
        }
        let mut outcome = runner.run(test, switch, allowance)?;
        outcome.accesses.is_partial |= !can_log && outcome.status == Status::Passed;
        recorder.note_inputs(test, switch, &outcome);
        Ok(outcome)
    }

    /// Whether there was anything to undo.
    fn restore(&self) -> Result<bool, LanguageError> {
        let is_disturbed = self.suite.is_disturbed();
        if is_disturbed {
            self.suite.restore()?;
        }
        Ok(is_disturbed)
    }
}

#[cfg(test)]
mod tests;
