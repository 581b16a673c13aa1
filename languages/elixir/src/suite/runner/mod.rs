//! Choosing the VM that a test runs in.

mod restarts;

use std::mem;
use std::sync::Arc;

use mutare_language::{Allowance, Isolation, LanguageError, Outcome, Runner, Status, Switch};
use mutare_sandbox::Conditions;
use mutare_schema::{Cause, Ordinal};

use super::MixSuite;
use super::protocol::{Request, Source};
use super::vm::{Reply, Vm};
use super::vm_job::{VmJob, WholeSuiteRun};

pub(crate) struct MixRunner {
    pub(crate) suite: Arc<MixSuite>,
    pub(crate) job: VmJob,
}

impl Runner for MixRunner {
    fn run(
        &mut self,
        test: &str,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let Self { suite, job } = self;
        let unknown = || LanguageError::UnknownTest(test.to_owned());
        let file = suite.records.file_of(test).ok_or_else(unknown)?;
        let run = TestRun { suite, test, file, allowance };
        let is_edited = |vm: &Vm| vm.source == Source::Plain && vm.mutant().is_some();
        match switch {
            Switch::On(mutant) => run.with_mutant(job, mutant),
            Switch::Off if job.vm.as_ref().is_some_and(is_edited) => {
                job.keeping_the_edit(suite, |job| run.without_mutant(job))
            }
            Switch::Off => run.without_mutant(job),
            Switch::Probe | Switch::WatchTables => run.probe(job),
        }
    }
}

struct TestRun<'a> {
    suite: &'a MixSuite,
    test: &'a str,
    file: &'a str,
    allowance: Allowance,
}

/// How compiling a test file with a mutant on went.
enum Recompile {
    Clean,
    Failed(Box<Outcome>),
    /// A second compile of this file differs from the first, whatever the mutant.
    NotRepeatable,
    /// The mutant changed which tests or modules there are, or something that other files see.
    WithSideEffects,
}

impl TestRun<'_> {
    /// In the job's VM as it is.
    fn ask(&self, job: &mut VmJob, switch: Switch) -> Result<Reply, LanguageError> {
        job.ask(self.suite, Request::Run(self.test), switch, self.allowance)
    }

    /// In a VM that started with no mutant on.
    fn ask_warm(&self, job: &mut VmJob, switch: Switch) -> Result<Reply, LanguageError> {
        job.warm_up(self.suite)?;
        self.ask(job, switch)
    }

    fn probe(&self, job: &mut VmJob) -> Result<Outcome, LanguageError> {
        let mut reply = self.ask_warm(job, Switch::Probe)?;
        if reply.outcome.status != Status::Passed && job.was_restored {
            reply = self.check_the_vm(job, Switch::Probe, reply)?;
        }
        let Reply { mut outcome, hits, entered, .. } = reply;
        outcome.entered = entered;
        if outcome.status == Status::Passed {
            outcome.trace = self.suite.records.read_test(self.test, &hits);
        }
        Ok(outcome)
    }

    fn with_mutant(&self, job: &mut VmJob, mutant: Ordinal) -> Result<Outcome, LanguageError> {
        let (suite, on) = (self.suite, Switch::On(mutant));
        let needs_a_new_vm = suite.mix.context.isolation == Isolation::EveryMutant
            || job.needs_a_new_vm == Some(mutant);
        if needs_a_new_vm {
            return self.in_its_own_vm(job, mutant);
        }
        if suite.edits.contains_key(&mutant) || suite.early.reached.contains(&mutant) {
            return match self.after_a_restart(job, on)? {
                Some(outcome) => Ok(outcome),
                None => self.in_its_own_vm(job, mutant),
            };
        }
        if suite.early.is_reached_in(&job.compiled_once, mutant) {
            return self.with_the_whole_suite(job, mutant);
        }
        if suite.early.size_if_reached(Some(self.file), mutant).is_none() {
            // Only here has the mutant had no say before the test, so that its marks tell all.
            let Reply { outcome, entered, .. } = self.ask_warm(job, on)?;
            return Ok(Outcome {
                entered: entered.filter(|_| !suite.early.is_reached_compiling(mutant)),
                ..outcome
            });
        }
        match self.compile_again(job, on)? {
            Recompile::Clean => {
                return Ok(Outcome { has_fired: true, ..self.ask(job, on)?.outcome });
            }
            Recompile::Failed(failed) => return Ok(not_started(job, *failed)),
            Recompile::NotRepeatable => self.stop_recompiling(job),
            Recompile::WithSideEffects => {}
        }
        self.with_the_whole_suite(job, mutant)
    }

    /// For a mutant that may have changed what other test files find.
    fn with_the_whole_suite(
        &self,
        job: &mut VmJob,
        mutant: Ordinal,
    ) -> Result<Outcome, LanguageError> {
        job.whole_suite_run = Some(WholeSuiteRun { mutant, has_passed: false });
        self.in_its_own_vm(job, mutant)
    }

    fn compile_again(&self, job: &mut VmJob, on: Switch) -> Result<Recompile, LanguageError> {
        let (suite, request) = (self.suite, Request::Compile(self.file));
        job.warm_up(suite)?;
        if self.is_compiled(job, on) {
            return Ok(Recompile::Clean);
        }
        if !self.compiles_twice(job)? {
            return Ok(Recompile::NotRepeatable);
        }
        let Reply { outcome, spoiled, .. } = job.ask(suite, request, on, suite.start)?;
        Ok(match outcome.status {
            Status::Passed | Status::Failed(Cause::Failed) if !outcome.has_fired => {
                Recompile::NotRepeatable
            }
            Status::Passed if spoiled.is_none() => Recompile::Clean,
            Status::Passed => Recompile::WithSideEffects,
            _ => Recompile::Failed(Box::new(outcome)),
        })
    }

    fn is_compiled(&self, job: &VmJob, on: Switch) -> bool {
        job.vm.as_ref().is_some_and(|vm| vm.compiled.get(self.file) == Some(&on))
    }

    /// The project must have started with no mutant on.
    fn compiles_twice(&self, job: &mut VmJob) -> Result<bool, LanguageError> {
        if job.vm.as_ref().is_some_and(|vm| vm.repeatable.contains(self.file)) {
            return Ok(true);
        }
        let (suite, request) = (self.suite, Request::Compile(self.file));
        let control = job.ask(suite, request, Switch::Off, suite.start)?;
        Ok(control.outcome.status == Status::Passed && control.spoiled.is_none())
    }

    fn stop_recompiling(&self, job: &mut VmJob) {
        let Self { suite, file, .. } = *self;
        if suite.early.files.contains_key(file) && job.compiled_once.insert(file.to_owned()) {
            tracing::info!(
                "{file} cannot be compiled twice in one VM, so its mutants get their own"
            );
        }
    }

    fn in_its_own_vm(&self, job: &mut VmJob, mutant: Ordinal) -> Result<Outcome, LanguageError> {
        let (suite, on) = (self.suite, Switch::On(mutant));
        let is_new = job.needs_a_new_vm.replace(mutant) == Some(mutant) && job.runs_with(on);
        let whole = job.whole_suite_run.filter(|it| it.mutant == mutant);
        if whole.is_some_and(|it| it.has_passed) {
            return Ok(Outcome { has_fired: true, ..Outcome::of(Status::Passed) });
        }
        if !is_new && let Err(failed) = job.start(suite, on)? {
            return Ok(not_started(job, failed));
        }
        if job.has_the_tests_of(suite) && whole.is_none() {
            return Ok(self.ask(job, on)?.outcome);
        }
        let mut allowance = suite.prepare_whole(job.vm.as_mut().expect("it has just been started"));
        // Some test may need the real date.
        allowance.conditions = Conditions { date: None, ..self.allowance.conditions };
        let outcome = job.ask(suite, Request::Run("*"), on, allowance)?.outcome;
        job.whole_suite_run =
            Some(WholeSuiteRun { mutant, has_passed: outcome.status == Status::Passed });
        Ok(outcome)
    }

    /// A pass in any VM shows that the test can pass.
    fn without_mutant(&self, job: &mut VmJob) -> Result<Outcome, LanguageError> {
        let suite = self.suite;
        if mem::take(&mut job.was_late) {
            let elapsed = job.start_unmutated(suite, Switch::Off)?.started.elapsed;
            let start = Some((elapsed, suite.start.time));
            return Ok(Outcome { start, ..self.ask(job, Switch::Off)?.outcome });
        }
        let can_pass = |vm: &Vm| match vm.source {
            Source::Metamutant => vm.mutant().is_some(),
            Source::Plain => vm.mutant().is_none(),
        };
        if job.vm.as_ref().is_some_and(can_pass) && job.has_the_tests_of(suite) {
            let outcome = self.ask(job, Switch::Off)?.outcome;
            if outcome.status == Status::Passed {
                return Ok(outcome);
            }
        }
        let reply = self.ask_warm(job, Switch::Off)?;
        match reply.outcome.status {
            Status::Passed => Ok(reply.outcome),
            _ => Ok(self.check_the_vm(job, Switch::Off, reply)?.outcome),
        }
    }

    /// For a test that has `failed` with no mutant on. The failure stands unless the VM is to blame:
    /// the test fails there again, and passes in a new one.
    fn check_the_vm(
        &self,
        job: &mut VmJob,
        switch: Switch,
        failed: Reply,
    ) -> Result<Reply, LanguageError> {
        let (suite, was_restored, was_restarted) =
            (self.suite, job.was_restored, job.was_restarted);
        if job.vm.is_some() && self.ask(job, switch)?.outcome.status == Status::Passed {
            return Ok(failed);
        }
        if suite.early.files.get(self.file).is_some_and(|(_, reached)| !reached.is_empty()) {
            self.stop_recompiling(job);
        }
        job.start_unmutated(suite, Switch::Off)?;
        let reply = self.ask(job, switch)?;
        if reply.outcome.status == Status::Passed {
            if was_restarted {
                suite.lessons.note_a_bad_restart(&format!("fails `{}` after a restart", self.test));
            }
            suite.lessons.note_a_need_for_a_new_vm(self.test, was_restored);
            job.drop_the_vms();
        }
        Ok(reply)
    }
}

fn not_started(job: &mut VmJob, failed: Outcome) -> Outcome {
    job.was_late = failed.status == Status::Failed(Cause::Time);
    failed
}
