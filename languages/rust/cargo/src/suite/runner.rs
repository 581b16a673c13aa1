//! One job's way of running a test: a process of its own, in the job's copy of the project.

use std::collections::HashSet;
use std::num::NonZero;
use std::time::Duration;

use mutare_language::{Allowance, LanguageError, Outcome, Runner, Shortcut, Status, Switch};
use mutare_rust_harness::Wiring;
use mutare_sandbox::{Conditions, End, Finished, Timer};
use mutare_schema::{Cause, Digest, Ordinal};

use super::control::{Control, Counts, Request};
use super::edits::Editor;
use super::job_folders::JobFolders;
use super::launcher::{Forked, Key, Launcher};
use super::{CargoSuite, Expectation, Test, control_folder};

pub(super) struct CargoRunner<'a> {
    suite: &'a CargoSuite,
    launcher: Launcher,
    control: Control,
    job_folders: JobFolders,
    unforkable: HashSet<&'a str>,
    editor: Editor<'a>,
    /// The last mutant and test whose failure was checked, and whether the switch may have caused it.
    last_check: Option<(Ordinal, &'a str, bool)>,
}

/// All the processes of one test, up to the first that did not pass.
struct Ran {
    status: Status,
    elapsed: Duration,
    output: Vec<u8>,
    was_forked: bool,
    may_have_overflowed: bool,
    counts: Counts,
}

/// Far more than a switch can add to a stack frame.
const STACK_FACTOR: Option<NonZero<u64>> = NonZero::new(64);

/// Rust's handler names an overflow and aborts. Without the handler, one ends in another signal.
fn may_have_overflowed(finished: &Finished) -> bool {
    const ABORT: i32 = 6;
    let Finished { end, output, .. } = finished;
    matches!(end, End::Crashed(signal) if *signal != ABORT || output.is_empty())
        || memchr::memmem::find(output, b"has overflowed its stack").is_some()
}

impl<'a> CargoRunner<'a> {
    pub(super) fn new(suite: &'a CargoSuite, job: usize) -> Result<Self, LanguageError> {
        let context = &suite.context;
        let (job_folders, process_group) = JobFolders::new(suite, job)?;
        let control = Control::create(
            &control_folder(context),
            &process_group.group_id().to_string(),
            suite.record_size(),
        )?;

        let (launcher, unforkable) = (Launcher::new(process_group), HashSet::new());
        Ok(Self {
            suite,
            launcher,
            control,
            job_folders,
            unforkable,
            editor: Editor::new(suite, job),
            last_check: None,
        })
    }

    /// Switches make stack frames larger. Tests get the project's own stack, so one that fits there
    /// with a mutant on fits with the edit too. One that does not is run with room to spare.
    fn run_with_room(
        &mut self,
        test: &Test,
        request: Request,
        allowance: Allowance,
    ) -> Result<Ran, LanguageError> {
        let conditions = Conditions { stack_factor: STACK_FACTOR, ..allowance.conditions };
        self.run_calls(test, request, Allowance { conditions, ..allowance }, false)
    }

    fn run_unmutated(
        &mut self,
        test: &'a Test,
        request: Request,
        allowance: Allowance,
    ) -> Result<Ran, LanguageError> {
        let ran = self.run_test(test, request, allowance)?;
        if ran.may_have_overflowed { self.run_with_room(test, request, allowance) } else { Ok(ran) }
    }

    /// `None` if only the plain edit can tell: there is no switch, or the failure may be the switch's.
    fn run_switched(
        &mut self,
        test: &'a Test,
        mutant: Ordinal,
        allowance: Allowance,
    ) -> Result<Option<Ran>, LanguageError> {
        if self.suite.edits.has(mutant) {
            return Ok(None);
        }
        let lacking = || LanguageError::PlanDoesNotBuild(format!("it lacks mutant {}", mutant.0));
        let Wiring { site, branch, control, .. } =
            self.suite.wiring[mutant.index()].ok_or_else(lacking)?;
        let known =
            self.last_check.filter(|it| (it.0, it.1) == (mutant, &test.name)).map(|it| it.2);
        if known == Some(true) {
            return Ok(None);
        }
        let ran = self.run_test(test, Request::On { site, branch }, allowance)?;
        if known.is_some() || !matches!(ran.status, Status::Failed(Cause::Failed | Cause::Crashed))
        {
            return Ok(Some(ran));
        }
        let is_in_doubt = if ran.may_have_overflowed {
            // A test that passes only with nothing preloaded cannot be given room.
            allowance.conditions.seed.is_none()
                || self.run_with_room(test, Request::On { site, branch }, allowance)?.status
                    == Status::Passed
        } else if let Some(branch) = control {
            self.run_test(test, Request::On { site, branch }, allowance)?.status != Status::Passed
        } else {
            false
        };
        self.last_check = Some((mutant, &test.name, is_in_doubt));
        Ok((!is_in_doubt).then_some(ran))
    }

    /// A test that fails unmutated whenever it is forked, and not otherwise, is forked no more.
    fn run_test(
        &mut self,
        test: &'a Test,
        request: Request,
        allowance: Allowance,
    ) -> Result<Ran, LanguageError> {
        // A server has the library preloaded for good.
        let may_fork = allowance.conditions.seed.is_some()
            && self.suite.context.shortcuts.has(Shortcut::ForkServer)
            && !self.unforkable.contains(test.name.as_str());
        let mut run = |may_fork| self.run_calls(test, request, allowance, may_fork);
        let first = run(may_fork)?;
        let is_unmutated = !matches!(request, Request::On { .. });
        let has_failed = matches!(first.status, Status::Failed(Cause::Failed | Cause::Crashed));
        if !(first.was_forked && is_unmutated && has_failed)
            || run(false)?.status != Status::Passed
            || run(true)?.status == Status::Passed
        {
            return Ok(first);
        }
        self.unforkable.insert(&test.name);
        self.run_calls(test, request, allowance, false)
    }

    fn run_calls(
        &mut self,
        test: &Test,
        request: Request,
        allowance: Allowance,
        may_fork: bool,
    ) -> Result<Ran, LanguageError> {
        self.control.request(request, allowance.steps)?;
        self.launcher.process_group.set_conditions(allowance.conditions)?;
        let limits = allowance.limits();
        let (status, elapsed) = (Status::Passed, Duration::ZERO);
        let mut ran = Ran {
            status,
            elapsed,
            output: Vec::new(),
            was_forked: false,
            may_have_overflowed: false,
            counts: Counts::default(),
        };
        for call in &test.calls {
            let command = || self.job_folders.command(self.suite, test, call);
            let forked = match may_fork {
                true => {
                    self.launcher.fork(Key::of(test, call), command, &test.arguments, limits)?
                }
                false => Forked::NoServer,
            };
            let finished = match forked {
                Forked::Finished(finished) => {
                    ran.was_forked = true;
                    finished
                }
                Forked::NoServer => self.launcher.process_group.run(&mut command(), limits)?,
                Forked::Lost => {
                    self.job_folders.tidy()?;
                    return self.run_calls(test, request, allowance, false);
                }
            };
            self.job_folders.tidy()?;
            ran.status = status_of(finished.end, test.expectation);
            ran.may_have_overflowed =
                matches!(ran.status, Status::Failed(Cause::Failed | Cause::Crashed))
                    && may_have_overflowed(&finished);
            ran.output = finished.output;
            ran.elapsed += finished.elapsed;
            if ran.status != Status::Passed {
                break;
            }
        }
        ran.counts = self.control.counts()?;
        // The process that overran may be a child whose failure the test expects or ignores.
        if ran.counts.has_overrun {
            ran.status = Status::Failed(Cause::Steps);
        }
        Ok(ran)
    }
}

impl Runner for CargoRunner<'_> {
    fn run(
        &mut self,
        name: &str,
        switch: Switch,
        mut allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let test = self
            .suite
            .tests
            .get(name)
            .ok_or_else(|| LanguageError::UnknownTest(name.to_owned()))?;
        allowance.conditions.timer = allowance.conditions.date.map_or(Timer::Real, |_| test.timer);
        let Ran { status, elapsed, output, counts, .. } = match switch {
            Switch::Probe => self.run_unmutated(test, Request::Probe, allowance)?,
            Switch::Off => self.run_unmutated(test, Request::Off, allowance)?,
            Switch::On(mutant) => match self.run_switched(test, mutant, allowance)? {
                Some(ran) => ran,
                None => return self.editor.run(test, mutant, allowance),
            },
        };
        let mut outcome = Outcome { steps: counts.steps, elapsed, output, ..Outcome::of(status) };
        match switch {
            Switch::Probe => {
                let hits = self.control.hits();
                outcome.trace = hits.as_deref().map(Digest::of_content);
                outcome.reached = self.suite.read_probe(name, hits);
                outcome.accesses = self.launcher.process_group.accesses();
            }
            Switch::On(mutant) if counts.has_fired => outcome.reached = Some(vec![mutant]),
            Switch::On(_) | Switch::Off => {}
        }
        Ok(outcome)
    }
}

pub(super) fn status_of(end: End, expectation: Expectation) -> Status {
    match (end, expectation) {
        (End::Killed(signal), _) => Status::Signalled(signal),
        (End::OutOfTime, _) => Status::Failed(Cause::Time),
        (End::OutOfMemory, _) => Status::Failed(Cause::Memory),
        (End::Exited(0), Expectation::Success) => Status::Passed,
        (End::Exited(0), Expectation::Panic) | (End::Exited(_), Expectation::Success) => {
            Status::Failed(Cause::Failed)
        }
        (End::Crashed(_), Expectation::Success) => Status::Failed(Cause::Crashed),
        // Like rustdoc, take any failure for the panic.
        (End::Exited(_) | End::Crashed(_), Expectation::Panic) => Status::Passed,
    }
}
