//! Judging a mutant that acts before any test, by starting the project again in a VM.

use mutare_language::{LanguageError, Outcome, Status, Switch};

use super::{TestRun, not_started};
use crate::suite::protocol::Request;
use crate::suite::vm::Vm;
use crate::suite::vm_job::{Code, VmJob, WholeSuiteRun};

impl TestRun<'_> {
    /// `None` if only a new VM can judge the mutant. A failure counts if the same steps then pass
    /// with no mutant on.
    pub(super) fn after_a_restart(
        &self,
        job: &mut VmJob,
        on: Switch,
    ) -> Result<Option<Outcome>, LanguageError> {
        let suite = self.suite;
        if !suite.may_restart() {
            return Ok(None);
        }
        let (mutated, unmutated) = match suite.edit_of(on) {
            Some(edit) => (Code::Edited(edit), Code::Unedited),
            None => (Code::Metamutant, Code::Metamutant),
        };
        let outcome = match self.restart_and_run(job, mutated, on)? {
            Some(outcome) if outcome.status == Status::Passed => return Ok(Some(outcome)),
            Some(outcome) if outcome.has_fired => outcome,
            // Among these is an edit that did not compile, which only the usual compiler can say.
            _ => return Ok(None),
        };
        let has_started = matches!(job.restart(suite, unmutated, Switch::Off)?, Some(Ok(())));
        if has_started && job.keeps(suite, self.file) && !self.compiles_twice(job)? {
            self.stop_recompiling(job);
            return Ok(None);
        }
        if has_started && self.ask(job, Switch::Off)?.outcome.status == Status::Passed {
            return Ok(Some(outcome));
        }
        suite.lessons.note_a_bad_restart(&format!("fails `{}` after a restart", self.test));
        job.drop_the_vms();
        Ok(None)
    }

    fn restart_and_run(
        &self,
        job: &mut VmJob,
        code: Code,
        on: Switch,
    ) -> Result<Option<Outcome>, LanguageError> {
        let suite = self.suite;
        if !job.runs_with(on) {
            match job.restart(suite, code, on)? {
                Some(Ok(())) => {}
                Some(Err(failed)) => return Ok(Some(not_started(job, failed))),
                None => return Ok(None),
            }
        }
        let is_telling = |vm: &Vm| vm.started.has_fired && !vm.started.may_differ_in_a_new_vm;
        if !job.has_the_tests_of(suite) || !job.vm.as_ref().is_some_and(is_telling) {
            return Ok(None);
        }
        // Any test file may read what the start has done.
        if job.keeps(suite, self.file) && !self.is_compiled(job, on) {
            let compiled = job.ask(suite, Request::Compile(self.file), on, suite.start)?;
            if compiled.outcome.status != Status::Passed {
                job.doubt_that_it_compiles_twice(self.file);
                return Ok(Some(not_started(job, compiled.outcome)));
            }
            if let (Some(_), Switch::On(mutant)) = (compiled.spoiled, on) {
                job.whole_suite_run = Some(WholeSuiteRun { mutant, has_passed: false });
                return Ok(None);
            }
        }
        Ok(Some(self.ask(job, on)?.outcome))
    }
}
