//! Running the commands in one job's copy of the project, and putting it back before each run.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use camino::Utf8Path;
use mutare_language::{Allowance, BuildContext, LanguageError, Status};
use mutare_sandbox::{
    Accesses, Checkpoint, Checkpoints, ChildError, Conditions, End, Finished, JobDir, Limits, Log,
    Overlay, ProcessGroup,
};
use mutare_schema::{Budgets, RelPath};

use crate::clock::Clock;
use crate::run::CommandRun;
use crate::{
    Backend, BuildResult, Commands, Edit, Failure, SHARED_CACHE, baseline_errors, build_edit,
    build_limits,
};

const LEAST_BUILD_TIME: Duration = Duration::from_secs(60);
/// Result lines and syntax errors can be followed by much else.
const READ_BYTES: usize = 4 << 20;
const BASELINE_OUTPUT_MIB: usize = 512;

/// What an edit is built on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    /// What the build command made of the unmutated project.
    Built,
    /// The project alone.
    Bare,
}

pub(crate) struct CommandJob {
    pub(crate) commands: Arc<dyn Commands>,
    pub(crate) dir: JobDir,
    /// For the next runs of the test command.
    pub(crate) allowance: Allowance,
    number: usize,
    checkpoints: Checkpoints,
    process_group: ProcessGroup,
    clock: Clock,
    bare: Checkpoint,
    /// `None` without a build command.
    built: Option<Checkpoint>,
    build_limits: Limits,
    /// The last edit and a checkpoint of its build, so that confirming a failure builds nothing.
    last_edit_build: Option<(Edit, Base, Checkpoint)>,
    /// Files whose edit a cache outside the copy may still hold. Each build gives them a new time.
    maybe_cached_files: BTreeSet<RelPath>,
    /// True once the build seems to write outside the job's copy, where no checkpoint undoes it.
    builds_outside: bool,
    has_edited: bool,
    /// What the unmutated build took, until a run has told of it.
    pub(crate) of_the_build: Option<Box<Accesses>>,
}

impl CommandJob {
    /// Builds the unmutated project.
    pub(crate) fn open(
        context: &BuildContext,
        job: usize,
        commands: Arc<dyn Commands>,
        budgets: &Budgets,
        is_edited: impl Fn(&Utf8Path) -> bool,
    ) -> Result<Self, LanguageError> {
        let (BuildContext { mirror, state, .. }, name) = (context, format!("plain-{job}"));
        let dir = JobDir::open(mirror, &name, Overlay::new(), state.join(&name).join("tmp"))?;
        // Objects that were mirrored with their sources must count as out of date.
        let now = SystemTime::now();
        let date = |path: &Utf8Path| now - Duration::from_secs(if is_edited(path) { 0 } else { 2 });
        let mut checkpoints = Checkpoints::start(mirror, dir.root(), state.join(name), date)?;
        commands.link_dependencies(dir.root())?;
        let allowance = Allowance::unmutated(budgets);
        let mut job = Self {
            process_group: dir
                .process_group(&context.test_supervisor, &[&state.join(SHARED_CACHE)])?,
            bare: checkpoints.checkpoint()?,
            number: job,
            commands,
            dir,
            checkpoints,
            allowance,
            clock: Clock::default(),
            built: None,
            build_limits: build_limits(allowance.time, 1, LEAST_BUILD_TIME, allowance),
            last_edit_build: None,
            maybe_cached_files: BTreeSet::new(),
            builds_outside: false,
            has_edited: false,
            of_the_build: None,
        };
        if let Some(build) = job.build(None)? {
            if build.status != Status::Passed {
                return Err(baseline_errors::of_build(&build));
            }
            job.build_limits =
                build_limits(build.elapsed, budgets.time_factor, LEAST_BUILD_TIME, allowance);
            job.of_the_build = Some(build.accesses.into());
            job.built = Some(job.checkpoints.checkpoint()?);
        }
        job.clock.skip_to_now();
        Ok(job)
    }

    pub(crate) fn has_a_build(&self) -> bool {
        self.built.is_some()
    }

    pub(crate) fn run_unmutated(&mut self) -> Result<CommandRun, LanguageError> {
        if let Some(built) = self.built.as_ref().filter(|_| !self.builds_outside) {
            self.checkpoints.return_to(built)?;
            let run = self.test(None)?;
            if run.status == Status::Passed || self.maybe_cached_files.is_empty() {
                return Ok(run);
            }
            // The build may have put the mutant where no checkpoint reaches.
            self.builds_outside = true;
        }
        self.build_and_test(None, Base::Built)
    }

    pub(crate) fn run_edit(
        &mut self,
        edit: &Edit,
        base: Base,
    ) -> Result<CommandRun, LanguageError> {
        if let Some((_, _, built)) =
            self.last_edit_build.as_ref().filter(|it| (&it.0, it.1) == (edit, base))
        {
            self.checkpoints.return_to(built)?;
            return self.test(Some(&edit.file));
        }
        let result = build_edit(&mut CommandBackend { job: self, base }, edit)?;
        Ok(result.unwrap_or_else(|(status, run)| CommandRun { status, ..run }))
    }

    /// Runs the test command alone, in a copy with no build and with `content` in all of `files`.
    pub(crate) fn run_unbuilt<'a>(
        &mut self,
        files: impl Iterator<Item = &'a RelPath>,
        content: &[u8],
    ) -> Result<CommandRun, LanguageError> {
        self.checkpoints.return_to(&self.bare)?;
        self.has_edited = true;
        let time = self.clock.next();
        for file in files {
            self.checkpoints.rewrite(file, Some(content), time)?;
        }
        self.test(None)
    }

    fn build_and_test(
        &mut self,
        edit: Option<&Edit>,
        base: Base,
    ) -> Result<CommandRun, LanguageError> {
        match (self.rebuild(edit, base)?, edit) {
            (Some(build), _) if build.status != Status::Passed => return Ok(build),
            (Some(_), Some(edit)) if !self.builds_outside => {
                self.last_edit_build = Some((edit.clone(), base, self.checkpoints.checkpoint()?));
            }
            _ => {}
        }
        let edited = edit.map(|edit| &edit.file);
        let run = self.test(edited)?;
        if matches!(run.status, Status::Passed | Status::Failed(_)) {
            self.maybe_cached_files.retain(|file| Some(file) == edited);
        }
        Ok(run)
    }

    /// Whether the last edit got as far as the test command, which may be what compiles it.
    fn has_run_tests(&self) -> bool {
        self.built.is_none() || self.last_edit_build.is_some()
    }

    fn rebuild(
        &mut self,
        edit: Option<&Edit>,
        base: Base,
    ) -> Result<Option<CommandRun>, LanguageError> {
        self.last_edit_build = None;
        let built = self.built.as_ref().filter(|_| base == Base::Built);
        self.checkpoints.return_to(built.unwrap_or(&self.bare))?;
        if self.built.is_none() || self.builds_outside {
            self.clock.skip_to_now();
        }
        let (time, edited) = (self.clock.next(), edit.map(|edit| &edit.file));
        self.has_edited |= edit.is_some();
        self.maybe_cached_files.extend(edited.cloned());
        for file in &self.maybe_cached_files {
            let content = edit.filter(|edit| edit.file == *file).map(|edit| &edit.content[..]);
            self.checkpoints.rewrite(file, content, time)?;
        }
        if self.commands.rebuilds_future_files() {
            std::thread::sleep(time.duration_since(SystemTime::now()).unwrap_or_default());
        }
        self.build(edited)
    }

    fn build(&mut self, edited: Option<&RelPath>) -> Result<Option<CommandRun>, LanguageError> {
        let Some(command) = self.commands.build(self.dir.root(), self.number) else {
            return Ok(None);
        };
        let log = if self.has_edited { Log::Off } else { Log::Full };
        let logged = Conditions { log, ..Conditions::default() };
        let run = CommandRun::of_build(self.run(command, self.build_limits, logged)?, edited)?;
        Ok(Some(CommandRun { accesses: self.process_group.accesses()?, ..run }))
    }

    fn test(&mut self, edited: Option<&RelPath>) -> Result<CommandRun, LanguageError> {
        self.commands.reader().forget_results(self.dir.root())?;
        let command = self.commands.test(self.dir.root(), self.number);
        let finished = self.run(command, self.allowance.limits(), self.allowance.conditions)?;
        let run = CommandRun::of_tests(finished, self.commands.reader(), self.dir.root(), edited)?;
        Ok(CommandRun { accesses: self.process_group.accesses()?, ..run })
    }

    pub(crate) fn run(
        &mut self,
        mut command: Command,
        limits: Limits,
        conditions: Conditions,
    ) -> Result<Finished, LanguageError> {
        if command.get_current_dir().is_none() {
            command.current_dir(self.dir.root()).env("PWD", self.dir.root());
        }
        command.env("TMPDIR", self.dir.tmp.emptied()?);
        self.process_group.set_conditions(conditions)?;
        // An unmutated command may run for 30 minutes, so its output is limited too.
        let limit_mib = (!self.has_edited).then_some(BASELINE_OUTPUT_MIB);
        match self.process_group.run_keeping(&mut command, limits, READ_BYTES, limit_mib) {
            Err(ChildError::TooMuchOutput { limit_mib, .. }) => {
                Err(LanguageError::Red(format!("a command printed more than {limit_mib} MiB")))
            }
            finished => Ok(finished?),
        }
    }
}

/// The test command counts as part of the build, since only then does an interpreter parse a file.
struct CommandBackend<'a> {
    job: &'a mut CommandJob,
    base: Base,
}

impl Backend for CommandBackend<'_> {
    type Output = CommandRun;
    type Report = CommandRun;

    fn build(&mut self, edit: &Edit) -> Result<BuildResult<Self>, LanguageError> {
        let run = self.job.build_and_test(Some(edit), self.base)?;
        let failure = match run.end {
            _ if run.status != Status::Unviable => return Ok(Ok(run)),
            End::OutOfTime | End::OutOfMemory => {
                Failure::Overran(self.job.build_limits.time.unwrap_or(Duration::MAX))
            }
            _ if self.job.commands.fails_a_test(&edit.file, &run.output) => Failure::InTests,
            _ if !run.blames_the_edit => Failure::Unexplained,
            _ if self.job.has_run_tests() => Failure::Rejected,
            _ => Failure::NamesTheFile,
        };
        Ok(Err((failure, run)))
    }

    fn build_unedited(&mut self, _: Failure) -> Result<Result<Duration, String>, LanguageError> {
        let run = match self.job.has_run_tests() {
            true => self.job.build_and_test(None, self.base)?,
            false => self.job.rebuild(None, self.base)?.expect("there is a build command"),
        };
        let has_built = matches!(run.status, Status::Passed | Status::Failed(_));
        Ok(if has_built { Ok(run.elapsed) } else { Err(baseline_errors::describe(&run)) })
    }
}
