//! One job's way of running a test: a process of its own, in the job's copy of the project.

use std::collections::HashSet;
use std::num::NonZero;
use std::sync::Arc;

use camino::Utf8PathBuf;
use mutare_language::{Allowance, LanguageError, Outcome, Shortcut, Status, Switch};
use mutare_sandbox::{Conditions, End, Finished, JobDir, Reader};
use mutare_schema::{Cause, Ordinal};

use crate::control::{self, Control, Request};
use crate::harness::record_size;
use crate::launcher::{Forked, Key, Launcher};
use crate::{
    BUILD_TREE, Harness, Test, Wiring, WorkingDir, control_folder, doctest_folder, job_tree_name,
};

pub struct SwitchRunner {
    harness: Arc<Harness>,
    job: usize,
    launcher: Launcher,
    control: Control,
    dir: JobDir,
    /// Where a test that calls Cargo builds, so that it replaces no executable that is in use.
    target: Utf8PathBuf,
    unforkable: HashSet<String>,
    /// The last failure that was checked: its mutant, its test, and whether to blame the switch.
    last_check: Option<(Ordinal, String, bool)>,
}

/// All the processes of one test, up to the first that did not pass.
#[derive(Default)]
struct TestRun {
    outcome: Outcome,
    was_forked: bool,
    may_have_overflowed: bool,
}

impl TestRun {
    fn has_passed(&self) -> bool {
        self.outcome.status == Status::Passed
    }

    /// As opposed to passing, or overrunning a limit.
    fn has_failed(&self) -> bool {
        matches!(self.outcome.status, Status::Failed(Cause::Failed | Cause::Crashed))
    }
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

impl SwitchRunner {
    pub fn new(harness: Arc<Harness>, job: usize) -> Result<Self, LanguageError> {
        let Harness { context, executables, .. } = &*harness;
        let [scratch, target] =
            ["tmp", "target"].map(|it| context.state.join(format!("{it}-{job}")));
        let source = executables.source.clone();
        let mut dir = JobDir::open(&context.mirror, &job_tree_name(job), source, scratch)?;
        dir.tree.set_links(executables.programs.clone())?;
        dir.tree.watch();
        dir.tree.set_reader(Reader::Tests);
        dir.tmp.emptied()?;
        // The paths that are compiled into a test lead to these two, which all jobs share.
        let (sources, build) = (context.mirror.tree_base(BUILD_TREE), context.state.join("target"));
        let (controls, doctests) = (control_folder(context), doctest_folder(context));
        let writable = [&*target, &controls, &sources, &build, &doctests];
        let mut group = dir.process_group(&context.test_supervisor, &writable)?;
        group.set_deadlocks(context.shortcuts.deadlocks());
        let control =
            Control::create(&controls, &group.group_id().to_string(), record_size(executables))?;
        let control = control.with_marks(executables.marks)?;
        let (launcher, unforkable) = (Launcher::new(group), HashSet::new());
        Ok(Self { harness, job, launcher, control, dir, target, unforkable, last_check: None })
    }

    /// `None` if the failure may be the switch's, so that only the plain edit can tell.
    pub fn run(
        &mut self,
        test: &Test,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Option<Outcome>, LanguageError> {
        let run = match switch {
            Switch::Probe => Some(self.run_unmutated(test, Request::Probe, allowance)?),
            Switch::WatchTables => {
                Some(self.run_calls(test, Request::WatchTables, allowance, false)?)
            }
            Switch::Off => Some(self.run_unmutated(test, Request::Off, allowance)?),
            Switch::On(mutant) => self.run_switched(test, mutant, allowance)?,
        };
        let Some(TestRun { mut outcome, .. }) = run else { return Ok(None) };
        if matches!(switch, Switch::Probe | Switch::WatchTables) {
            let trace = self.control.hits().map(|it| self.harness.trace(it, switch));
            outcome.trace = trace.unwrap_or_default();
        }
        Ok(Some(outcome))
    }

    /// Switches make stack frames larger. Tests get the project's own stack, so one that fits there
    /// with a mutant on fits with the edit too. A test that overflows is run with room to spare.
    fn run_with_room(
        &mut self,
        test: &Test,
        request: Request,
        allowance: Allowance,
    ) -> Result<TestRun, LanguageError> {
        let conditions = Conditions { stack_factor: STACK_FACTOR, ..allowance.conditions };
        self.run_calls(test, request, Allowance { conditions, ..allowance }, false)
    }

    fn run_unmutated(
        &mut self,
        test: &Test,
        request: Request,
        allowance: Allowance,
    ) -> Result<TestRun, LanguageError> {
        let run = self.run_test(test, request, allowance)?;
        if run.may_have_overflowed { self.run_with_room(test, request, allowance) } else { Ok(run) }
    }

    fn run_switched(
        &mut self,
        test: &Test,
        mutant: Ordinal,
        allowance: Allowance,
    ) -> Result<Option<TestRun>, LanguageError> {
        let lacking = || LanguageError::PlanDoesNotBuild(format!("it lacks mutant {}", mutant.0));
        let Wiring { site, branch, control, .. } =
            self.harness.executables.wiring[mutant.index()].ok_or_else(lacking)?;
        let last = self.last_check.as_ref();
        let known = last.filter(|it| it.0 == mutant && it.1 == test.name).map(|it| it.2);
        if known == Some(true) {
            return Ok(None);
        }
        let run = self.run_test(test, Request::On { site, branch }, allowance)?;
        if known.is_some() || !run.has_failed() {
            return Ok(Some(run));
        }
        let is_in_doubt = if run.may_have_overflowed {
            // Only the preloaded library can enlarge the stack, and a test with no seed lacks it.
            allowance.conditions.seed.is_none()
                || !run.outcome.has_fired
                || self.run_with_room(test, Request::On { site, branch }, allowance)?.has_passed()
        } else if let Some(branch) = control {
            !self.run_test(test, Request::On { site, branch }, allowance)?.has_passed()
        } else {
            false
        };
        self.last_check = Some((mutant, test.name.clone(), is_in_doubt));
        Ok((!is_in_doubt).then_some(run))
    }

    /// Stops forking a test that, unmutated, fails whenever it is forked and not otherwise.
    fn run_test(
        &mut self,
        test: &Test,
        request: Request,
        allowance: Allowance,
    ) -> Result<TestRun, LanguageError> {
        // A fork server always preloads the library, which a test with no seed does without.
        let may_fork = allowance.conditions.seed.is_some()
            && self.harness.context.shortcuts.has(Shortcut::ForkServer)
            && !self.unforkable.contains(test.name.as_str());
        let mut start = |may_fork| self.run_calls(test, request, allowance, may_fork);
        let first = start(may_fork)?;
        let is_unmutated = !matches!(request, Request::On { .. });
        let is_suspect = first.was_forked && is_unmutated && first.has_failed();
        if !is_suspect || !start(false)?.has_passed() || start(true)?.has_passed() {
            return Ok(first);
        }
        self.unforkable.insert(test.name.clone());
        self.run_calls(test, request, allowance, false)
    }

    fn run_calls(
        &mut self,
        test: &Test,
        request: Request,
        allowance: Allowance,
        may_fork: bool,
    ) -> Result<TestRun, LanguageError> {
        self.control.request(request, allowance.steps)?;
        self.launcher.process_group.set_conditions(allowance.conditions)?;
        let (limits, group) = (allowance.limits(), self.launcher.process_group.group_id());
        let mut run = TestRun { outcome: Outcome::of(Status::Passed), ..TestRun::default() };
        for call in &test.calls {
            let command = || {
                let mut command = call.command(self.job);
                command
                    .args(&test.arguments)
                    .env("TMPDIR", self.dir.tmp.path())
                    .env(control::VARIABLE, group.to_string());
                let inside = call.folder.strip_prefix(self.harness.build_tree.root());
                if let (Ok(inside), WorkingDir::OfTheJob) = (inside, test.folder) {
                    // The test sees the job's own copy of its package.
                    let own = self.dir.root().as_std_path().join(inside);
                    let own = own.components().as_path();
                    command.env("PWD", own).env("CARGO_MANIFEST_DIR", own).current_dir(own);
                    command.env("CARGO_TARGET_DIR", &self.target);
                    command.env("CARGO_BUILD_BUILD_DIR", &self.target);
                }
                command
            };
            let forked = match may_fork && call.can_be_forked() {
                true => {
                    self.launcher.fork(Key::of(test, call), command, &test.arguments, limits)?
                }
                false => Forked::NoServer,
            };
            let finished = match forked {
                Forked::Finished(finished) => {
                    run.was_forked = true;
                    finished
                }
                Forked::NoServer => self.launcher.process_group.run(&mut command(), limits)?,
                Forked::Lost => {
                    self.dir.reset()?;
                    return self.run_calls(test, request, allowance, false);
                }
            };
            self.dir.reset()?;
            run.outcome.status = test.expectation.status(finished.end);
            run.may_have_overflowed = run.has_failed() && may_have_overflowed(&finished);
            run.outcome.output = String::from_utf8_lossy(&finished.output).into();
            run.outcome.elapsed += finished.elapsed;
            if !run.has_passed() {
                break;
            }
        }
        let counts = self.control.counts()?;
        (run.outcome.steps, run.outcome.has_fired) = (counts.steps, counts.has_fired);
        run.outcome.entered = self.control.entered().filter(|_| !self.harness.has_strays());
        run.outcome.accesses = self.launcher.process_group.accesses()?;
        // The process that overran may be a child whose failure the test expects or ignores.
        if counts.has_overrun {
            run.outcome.status = Status::Failed(Cause::Steps);
        }
        Ok(run)
    }
}
