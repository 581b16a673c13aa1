//! One job's way of running a test: a process of its own, in the job's copy of the project.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use camino::Utf8PathBuf;
use mutare_sandbox::{End, Lane, Limits, Tree};
use mutare_schema::Cause;

use super::control::{self, Control, Request};
use super::recording::{Call, empty_folder, is_empty};
use super::{CargoSuite, Expectation, Folder, Test, control_folder, job_tree_name};
use crate::{Allowance, LanguageError, Outcome, Runner, Status, Switch};

pub(super) struct CargoRunner<'a> {
    suite: &'a CargoSuite,
    lane: Lane,
    control: Control,
    tree: Tree,
    scratch: Utf8PathBuf,
    /// Where a test that calls Cargo builds, so that it replaces no executable that is in use.
    target: Utf8PathBuf,
}

impl<'a> CargoRunner<'a> {
    pub(super) fn new(suite: &'a CargoSuite, job: usize) -> Result<Self, LanguageError> {
        let workshop = &suite.workshop;
        let lane = workshop.supervisor.lane()?;
        let control = Control::create(
            &control_folder(workshop),
            &lane.group_id().to_string(),
            suite.wiring.len(),
        )?;
        let mut tree = workshop.mirror.tree(&job_tree_name(job), suite.metamutant.clone())?;
        tree.set_links(suite.programs.clone())?;
        tree.watch();
        let scratch = workshop.state.join(format!("tmp-{job}"));
        empty_folder(&scratch)?;
        Ok(Self {
            suite,
            lane,
            control,
            tree,
            scratch,
            target: workshop.state.join(format!("target-{job}")),
        })
    }

    fn command(&self, test: &Test, call: &Call) -> Command {
        let mut command = call.command();
        command.args(&test.arguments);
        command
            .env("TMPDIR", &self.scratch)
            .env(control::VARIABLE, self.lane.group_id().to_string());
        let in_own_tree = |path: &Path| {
            let inside = path.strip_prefix(self.suite.build_tree.root()).ok()?;
            let moved = self.tree.root().as_std_path().join(inside);
            (test.folder == Folder::OfTheJob).then(|| moved.components().as_path().to_owned())
        };
        if let Some(folder) = in_own_tree(&call.folder) {
            command.env("PWD", &folder).env("CARGO_MANIFEST_DIR", &folder).current_dir(folder);
            command
                .env("CARGO_TARGET_DIR", &self.target)
                .env("CARGO_BUILD_BUILD_DIR", &self.target);
        }
        command
    }

    /// What one test leaves behind must not reach the next.
    fn tidy(&self) -> Result<(), LanguageError> {
        if self.tree.is_disturbed() {
            self.tree.restore()?;
        }
        if is_empty(&self.scratch) { Ok(()) } else { empty_folder(&self.scratch) }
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
        self.control.request(request, allowance.steps)?;

        let limits =
            Limits { time: Some(allowance.time), memory_bytes: Some(allowance.memory_bytes) };
        let (mut status, mut elapsed, mut output) = (Status::Passed, Duration::ZERO, Vec::new());
        for call in &test.calls {
            let mut command = self.command(test, call);
            let finished = self.lane.run(&mut command, limits)?;
            self.tidy()?;
            (status, output) = (judge(finished.end, test.expectation), finished.output);
            elapsed += finished.elapsed;
            if status != Status::Passed {
                break;
            }
        }

        let counts = self.control.counts()?;
        // The process that overran may be a child whose failure the test expects or ignores.
        if counts.has_overrun {
            status = Status::Failed(Cause::Steps);
        }
        let reached = match switch {
            Switch::Probe => self.control.hits().map(|hits| self.suite.mutants_at(&hits)),
            Switch::On(mutant) if counts.has_fired => Some(vec![mutant]),
            Switch::On(_) | Switch::Off => Some(Vec::new()),
        };
        Ok(Outcome { status, steps: counts.steps, elapsed, output, reached })
    }
}

fn judge(end: End, expectation: Expectation) -> Status {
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
