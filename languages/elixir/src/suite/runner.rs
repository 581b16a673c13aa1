//! Choosing the VM that a test runs in.

use std::mem;

use mutare_language::{Allowance, Isolation, LanguageError, Outcome, Runner, Status, Switch};
use mutare_sandbox::Conditions;
use mutare_schema::{Cause, Ordinal};

use super::MixSuite;
use super::protocol::Request;
use super::vm::Ran;
use super::vm_job::VmJob;

pub(super) struct MixRunner<'a> {
    pub(super) suite: &'a MixSuite,
    /// Handed back to the suite in the end.
    pub(super) vm_job: Option<VmJob>,
}

impl Runner for MixRunner<'_> {
    fn run(
        &mut self,
        test: &str,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let (suite, vm_job) = (self.suite, self.vm_job.as_mut().expect("only a drop takes it"));
        if !suite.reach.lock().knows(test) {
            return Err(LanguageError::UnknownTest(test.to_owned()));
        }
        let (ran, reached) = match switch {
            Switch::On(mutant) => {
                let ran = with_mutant(suite, vm_job, test, mutant, allowance)?;
                let fired = ran.has_fired.then_some(mutant).into_iter().collect();
                (ran, Some(fired))
            }
            Switch::Off if vm_job.is_edited => {
                let off = |vm_job: &mut VmJob| without_mutant(suite, vm_job, test, allowance);
                (vm_job.with_the_edit_aside(off)?, None)
            }
            Switch::Off => (without_mutant(suite, vm_job, test, allowance)?, None),
            Switch::Probe => {
                let ran = unmutated(suite, vm_job, test, switch, allowance)?;
                let is_whole = ran.status == Status::Passed;
                let mut reached =
                    is_whole.then(|| suite.reach.lock().learn(test, &ran.hits)).flatten();
                // These select every test anyway, and are too dear for checking the switch.
                reached.iter_mut().for_each(|it| it.retain(|it| !suite.edits.contains_key(it)));
                (ran, reached)
            }
        };
        let trace =
            (switch == Switch::Probe).then(|| suite.reach.lock().trace(&ran.hits)).flatten();
        let Ran { status, steps, elapsed, output, accesses, .. } = ran;
        Ok(Outcome { status, steps, elapsed, output, reached, trace, accesses })
    }
}

fn with_mutant(
    suite: &MixSuite,
    vm_job: &mut VmJob,
    test: &str,
    mutant: Ordinal,
    allowance: Allowance,
) -> Result<Ran, LanguageError> {
    let needs_own_vm = suite.mix.context.isolation == Isolation::EveryMutant
        || suite.edits.contains_key(&mutant)
        || vm_job.whole_suite_run.is_some_and(|(whole_suite_run, _)| whole_suite_run == mutant)
        || suite.reach.lock().is_reached_at_start(mutant);
    if needs_own_vm {
        return in_its_own_vm(suite, vm_job, test, mutant, allowance);
    }
    let Some((file, _)) = suite.reach.lock().file_to_compile(test, mutant) else {
        return unmutated(suite, vm_job, test, Switch::On(mutant), allowance);
    };
    match compile_again(suite, vm_job, &file, mutant)? {
        Compiled::Well => {
            let ran = vm_job.ask(suite, Request::Run(test), Switch::On(mutant), allowance)?;
            return Ok(Ran { has_fired: true, ..ran });
        }
        Compiled::Badly(failed) => return Ok(not_started(vm_job, *failed)),
        Compiled::NotAsAtFirst => suite.reach.lock().distrust_file_of(test),
        Compiled::WithSideEffects => vm_job.whole_suite_run = Some((mutant, false)),
    }
    in_its_own_vm(suite, vm_job, test, mutant, allowance)
}

/// How compiling a test file with a mutant on went.
enum Compiled {
    Well,
    Badly(Box<Ran>),
    /// A second compile of this file is no stand-in for the first, whatever the mutant.
    NotAsAtFirst,
    /// The mutant changed which tests or modules there are, or something that other files see.
    WithSideEffects,
}

fn compile_again(
    suite: &MixSuite,
    vm_job: &mut VmJob,
    file: &str,
    mutant: Ordinal,
) -> Result<Compiled, LanguageError> {
    vm_job.warm_up(suite)?;
    let (request, switch) = (Request::Compile(file), Switch::On(mutant));
    match vm_job.vm.as_ref().and_then(|vm| vm.compiled.get(file)) {
        Some(&key) if key == suite.active(switch) => return Ok(Compiled::Well),
        Some(_) => {}
        None => {
            let control = vm_job.ask(suite, request, Switch::Off, suite.start)?;
            if control.status != Status::Passed || !control.is_clean {
                return Ok(Compiled::NotAsAtFirst);
            }
        }
    }
    let ran = vm_job.ask(suite, request, switch, suite.start)?;
    Ok(match ran.status {
        Status::Passed | Status::Failed(Cause::Failed) if !ran.has_fired => Compiled::NotAsAtFirst,
        Status::Passed if ran.is_clean => Compiled::Well,
        Status::Passed => Compiled::WithSideEffects,
        _ => Compiled::Badly(Box::new(ran)),
    })
}

fn in_its_own_vm(
    suite: &MixSuite,
    vm_job: &mut VmJob,
    test: &str,
    mutant: Ordinal,
    allowance: Allowance,
) -> Result<Ran, LanguageError> {
    let switch = Switch::On(mutant);
    if vm_job.whole_suite_run == Some((mutant, true)) {
        return Ok(Ran::passed());
    }
    if (vm_job.vm.is_none() || vm_job.started_with != switch)
        && let Err(failed) = vm_job.start(suite, switch)?
    {
        return Ok(not_started(vm_job, failed));
    }
    if vm_job.has_the_tests_of(suite) && vm_job.whole_suite_run != Some((mutant, false)) {
        return vm_job.ask(suite, Request::Run(test), switch, allowance);
    }
    let whole = suite.prepare_whole(vm_job.vm.as_mut().expect("it has just been started"));
    // Some test may need the real date.
    let whole =
        Allowance { conditions: Conditions { date: None, ..allowance.conditions }, ..whole };
    let ran = vm_job.ask(suite, Request::Run("*"), switch, whole)?;
    vm_job.whole_suite_run = Some((mutant, ran.status == Status::Passed));
    Ok(ran)
}

fn not_started(vm_job: &mut VmJob, failed: Ran) -> Ran {
    vm_job.was_late = failed.status == Status::Failed(Cause::Time);
    failed
}

/// Runs in a VM that started with no mutant on.
fn unmutated(
    suite: &MixSuite,
    vm_job: &mut VmJob,
    test: &str,
    switch: Switch,
    allowance: Allowance,
) -> Result<Ran, LanguageError> {
    vm_job.warm_up(suite)?;
    vm_job.ask(suite, Request::Run(test), switch, allowance)
}

/// A pass in any VM shows that the test can pass. A failure counts only in a new one.
fn without_mutant(
    suite: &MixSuite,
    vm_job: &mut VmJob,
    test: &str,
    allowance: Allowance,
) -> Result<Ran, LanguageError> {
    // It is the start that must be well inside its time, so the test is said to take as large a
    // part of its own.
    if mem::take(&mut vm_job.was_late) {
        let start = vm_job.start_unmutated(suite, Switch::Off)?.started.elapsed;
        let ran = vm_job.ask(suite, Request::Run(test), Switch::Off, allowance)?;
        let elapsed = allowance.time.mul_f64(start.div_duration_f64(suite.start.time).min(1.0));
        return Ok(Ran { elapsed, ..ran });
    }
    if matches!(vm_job.started_with, Switch::On(_)) && vm_job.has_the_tests_of(suite) {
        let ran = vm_job.ask(suite, Request::Run(test), Switch::Off, allowance)?;
        if ran.status == Status::Passed {
            return Ok(ran);
        }
    }
    let ran = unmutated(suite, vm_job, test, Switch::Off, allowance)?;
    if ran.status == Status::Passed {
        return Ok(ran);
    }
    vm_job.leaky.insert(test.to_owned());
    suite.reach.lock().distrust_file_of(test);
    vm_job.start_unmutated(suite, Switch::Off)?;
    vm_job.ask(suite, Request::Run(test), Switch::Off, allowance)
}

impl Drop for MixRunner<'_> {
    fn drop(&mut self) {
        self.suite.vm_jobs.lock().extend(self.vm_job.take().map(|vm_job| (vm_job.job, vm_job)));
    }
}
