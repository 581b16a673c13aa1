//! One job's way of running a test: a process of its own, in the job's copy of the project.

use std::collections::HashSet;
use std::time::Duration;

use mutare_sandbox::End;
use mutare_schema::Cause;

use super::control::{Control, Request};
use super::edits::Editor;
use super::launcher::{Forked, Key, Launcher};
use super::quarters::Quarters;
use super::{CargoSuite, Expectation, Test, control_folder};
use crate::{Allowance, LanguageError, Outcome, Runner, Shortcut, Status, Switch};

pub(super) struct CargoRunner<'a> {
    suite: &'a CargoSuite,
    launcher: Launcher,
    control: Control,
    quarters: Quarters,
    unforkable: HashSet<&'a str>,
    editor: Editor<'a>,
}

/// All the processes of one test, up to the first that did not pass.
struct Ran {
    status: Status,
    elapsed: Duration,
    output: Vec<u8>,
    was_forked: bool,
}

impl<'a> CargoRunner<'a> {
    pub(super) fn new(suite: &'a CargoSuite, job: usize) -> Result<Self, LanguageError> {
        let workshop = &suite.workshop;
        let lane = workshop.supervisor.lane()?;
        let control = Control::create(
            &control_folder(workshop),
            &lane.group_id().to_string(),
            suite.record_size(),
        )?;
        let quarters = Quarters::new(suite, job, lane.group_id())?;
        let (launcher, unforkable) = (Launcher::new(lane), HashSet::new());
        Ok(Self { suite, launcher, control, quarters, unforkable, editor: Editor::new(suite, job) })
    }

    /// A test that fails unmutated whenever it is forked, and not otherwise, is forked no more.
    fn run_test(
        &mut self,
        test: &'a Test,
        request: Request,
        allowance: Allowance,
    ) -> Result<Ran, LanguageError> {
        let may_fork = self.suite.workshop.shortcuts.has(Shortcut::ForkServer)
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
        let limits = allowance.limits();
        let (status, elapsed) = (Status::Passed, Duration::ZERO);
        let mut ran = Ran { status, elapsed, output: Vec::new(), was_forked: false };
        for call in &test.calls {
            let command = || self.quarters.command(self.suite, test, call);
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
                Forked::NoServer => self.launcher.lane.run(&mut command(), limits)?,
                Forked::Lost => {
                    self.quarters.tidy()?;
                    return self.run_calls(test, request, allowance, false);
                }
            };
            self.quarters.tidy()?;
            (ran.status, ran.output) = (judge(finished.end, test.expectation), finished.output);
            ran.elapsed += finished.elapsed;
            if ran.status != Status::Passed {
                break;
            }
        }
        Ok(ran)
    }
}

impl Runner for CargoRunner<'_> {
    fn run(
        &mut self,
        name: &str,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let test = self
            .suite
            .tests
            .get(name)
            .ok_or_else(|| LanguageError::UnknownTest(name.to_owned()))?;
        let request = match switch {
            Switch::Probe => Request::Probe,
            Switch::Off => Request::Off,
            Switch::On(mutant) if self.suite.edits.has(mutant) => {
                return self.editor.run(test, mutant, allowance);
            }
            Switch::On(mutant) => match self.suite.wiring[mutant.index()] {
                Some(wiring) => Request::On { site: wiring.site, branch: wiring.branch },
                None => {
                    return Err(LanguageError::PlanDoesNotBuild(format!(
                        "it lacks mutant {}",
                        mutant.0
                    )));
                }
            },
        };
        let Ran { mut status, elapsed, output, .. } = self.run_test(test, request, allowance)?;

        let counts = self.control.counts()?;
        // The process that overran may be a child whose failure the test expects or ignores.
        if counts.has_overrun {
            status = Status::Failed(Cause::Steps);
        }
        let reached = match switch {
            Switch::Probe => self.suite.read_probe(name, self.control.hits()),
            Switch::On(mutant) if counts.has_fired => Some(vec![mutant]),
            Switch::On(_) | Switch::Off => Some(Vec::new()),
        };
        Ok(Outcome { status, steps: counts.steps, elapsed, output, reached })
    }
}

pub(super) fn judge(end: End, expectation: Expectation) -> Status {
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
