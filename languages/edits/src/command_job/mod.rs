//! One job's copy of the project, and what must be put back there before each run.

mod commands;

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{Allowance, BuildContext, LanguageError, Status};
use mutare_sandbox::{Checkpoint, End, Limits, ProcessGroup, WorkingCopy};
use mutare_schema::{Budgets, RelPath};

use super::clock::Clock;
use super::run::CommandRun;
use super::{Commands, Edit, SHARED_CACHE};

const LEAST_BUILD_TIME: Duration = Duration::from_secs(60);
/// How many tests' worth of memory a build may use.
const BUILD_MEMORY_FACTOR: u64 = 4;

/// What an edit is built on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    /// What the build command made of the unmutated project.
    Built,
    /// The project alone.
    Bare,
}

pub(super) struct CommandJob {
    copy: WorkingCopy,
    process_group: ProcessGroup,
    clock: Clock,
    bare: Checkpoint,
    /// `None` without a build command.
    built: Option<Checkpoint>,
    build_limits: Limits,
    /// The last edit and its build, for when its failure is confirmed.
    held: Option<(Edit, Start, Checkpoint)>,
    /// Files of which a cache outside the copy may hold an edit. They get a new time at each build.
    unsettled: BTreeSet<RelPath>,
    /// Whether returning to a checkpoint is known not to undo a build.
    builds_outside: bool,
    has_edited: bool,
}

impl CommandJob {
    /// Builds the unmutated project.
    pub(super) fn open(
        context: &BuildContext,
        job: usize,
        commands: &dyn Commands,
        budgets: &Budgets,
        is_edited: impl Fn(&Utf8Path) -> bool,
    ) -> Result<Self, LanguageError> {
        // Objects that were mirrored with their sources must count as out of date.
        let now = SystemTime::now();
        let date = |path: &Utf8Path| now - Duration::from_secs(if is_edited(path) { 0 } else { 2 });
        let name = format!("plain-{job}");
        let mut copy = WorkingCopy::open(&context.mirror, &name, context.state.join(&name), date)?;
        commands.link_dependencies(copy.root())?;
        let own = [
            context.mirror.tree_base(&name),
            copy.empty_scratch()?,
            context.state.join(SHARED_CACHE),
        ];
        let process_group =
            context.test_supervisor.process_group(&own.each_ref().map(Utf8PathBuf::as_path))?;
        let memory_bytes = Some(budgets.memory_mib.saturating_mul(BUILD_MEMORY_FACTOR << 20));
        let mut command_job = Self {
            bare: copy.checkpoint()?,
            copy,
            process_group,
            clock: Clock::default(),
            built: None,
            build_limits: Limits { time: Some(Allowance::PATIENCE), memory_bytes },
            held: None,
            unsettled: BTreeSet::new(),
            builds_outside: false,
            has_edited: false,
        };
        if let Some(build) = command_job.build(commands, None)? {
            if build.status != Status::Passed {
                return Err(super::refusal::of_build(&build));
            }
            let factor = u32::try_from(budgets.time_factor).unwrap_or(u32::MAX);
            command_job.build_limits.time =
                Some(LEAST_BUILD_TIME.max(build.elapsed.saturating_mul(factor)));
            command_job.built = Some(command_job.copy.checkpoint()?);
        }
        command_job.clock.pass();
        Ok(command_job)
    }

    pub(super) fn root(&self) -> &Utf8Path {
        self.copy.root()
    }

    pub(super) fn has_a_build(&self) -> bool {
        self.built.is_some()
    }

    pub(super) fn run_unmutated(
        &mut self,
        commands: &dyn Commands,
        allowance: Allowance,
    ) -> Result<CommandRun, LanguageError> {
        if let Some(built) = self.built.as_ref().filter(|_| !self.builds_outside) {
            self.copy.return_to(built)?;
            let run = self.test(commands, allowance, None)?;
            if run.status == Status::Passed || self.unsettled.is_empty() {
                return Ok(run);
            }
            // The build may have put the mutant where no checkpoint reaches.
            self.builds_outside = true;
        }
        self.build_and_test(commands, allowance, None, Start::Built)
    }

    pub(super) fn run_edit(
        &mut self,
        commands: &dyn Commands,
        allowance: Allowance,
        edit: &Edit,
        start: Start,
    ) -> Result<CommandRun, LanguageError> {
        match &self.held {
            Some((held, from, built)) if held == edit && *from == start => {
                self.copy.return_to(built)?;
                self.test(commands, allowance, Some(&edit.file))
            }
            _ => self.build_and_check(commands, allowance, edit, start),
        }
    }

    /// A failed build is the edit's fault only if the unedited project then builds. Unless a compiler
    /// named the edited file, the edit must also fail a second time.
    fn build_and_check(
        &mut self,
        commands: &dyn Commands,
        allowance: Allowance,
        edit: &Edit,
        start: Start,
    ) -> Result<CommandRun, LanguageError> {
        let run = self.build_and_test(commands, allowance, Some(edit), start)?;
        let has_overrun = matches!(run.end, End::OutOfTime | End::OutOfMemory);
        let failed_in_tests = self.built.is_none() || self.held.is_some();
        if run.status != Status::Unviable || has_overrun || failed_in_tests && run.blames_the_edit {
            return Ok(run);
        }
        let control = match failed_in_tests {
            true => Some(self.build_and_test(commands, allowance, None, start)?),
            false => self.rebuild(commands, None, start)?,
        };
        if let Some(failed) =
            control.filter(|it| !matches!(it.status, Status::Passed | Status::Failed(_)))
        {
            return Err(LanguageError::StoppedBuilding(super::refusal::describe(&failed)));
        }
        if run.blames_the_edit {
            Ok(run)
        } else {
            self.build_and_test(commands, allowance, Some(edit), start)
        }
    }

    /// Runs the test command alone, in a copy with no build and with `content` in all of `files`.
    pub(super) fn run_unbuilt<'a>(
        &mut self,
        commands: &dyn Commands,
        allowance: Allowance,
        files: impl Iterator<Item = &'a RelPath>,
        content: &[u8],
    ) -> Result<CommandRun, LanguageError> {
        self.copy.return_to(&self.bare)?;
        self.has_edited = true;
        let time = self.clock.next();
        for file in files {
            self.copy.rewrite(file, Some(content), time)?;
        }
        self.test(commands, allowance, None)
    }

    fn build_and_test(
        &mut self,
        commands: &dyn Commands,
        allowance: Allowance,
        edit: Option<&Edit>,
        start: Start,
    ) -> Result<CommandRun, LanguageError> {
        match (self.rebuild(commands, edit, start)?, edit) {
            (Some(mut build), Some(_))
                if matches!(build.end, End::OutOfTime | End::OutOfMemory) =>
            {
                if !self.builds_quickly(commands, start)? {
                    build.status = Status::Unreadable;
                }
                return Ok(build);
            }
            (Some(build), _) if build.status != Status::Passed => return Ok(build),
            (Some(_), Some(edit)) if !self.builds_outside => {
                self.held = Some((edit.clone(), start, self.copy.checkpoint()?));
            }
            _ => {}
        }
        let edited = edit.map(|edit| &edit.file);
        let run = self.test(commands, allowance, edited)?;
        if matches!(run.status, Status::Passed | Status::Failed(_)) {
            self.unsettled.retain(|file| Some(file) == edited);
        }
        Ok(run)
    }

    /// Unless it does so with no edit, an overrun may be the machine's.
    fn builds_quickly(
        &mut self,
        commands: &dyn Commands,
        start: Start,
    ) -> Result<bool, LanguageError> {
        let limit = self.build_limits.time.unwrap_or(Duration::MAX);
        let is_quick =
            |it: CommandRun| Allowance::is_well_inside(it.elapsed, limit) && it.end.is_success();
        Ok(self.rebuild(commands, None, start)?.is_some_and(is_quick))
    }

    fn rebuild(
        &mut self,
        commands: &dyn Commands,
        edit: Option<&Edit>,
        start: Start,
    ) -> Result<Option<CommandRun>, LanguageError> {
        self.held = None;
        let built = self.built.as_ref().filter(|_| start == Start::Built);
        self.copy.return_to(built.unwrap_or(&self.bare))?;
        if self.built.is_none() || self.builds_outside {
            self.clock.pass();
        }
        let (time, edited) = (self.clock.next(), edit.map(|edit| &edit.file));
        self.has_edited |= edit.is_some();
        self.unsettled.extend(edited.cloned());
        for file in &self.unsettled {
            let content = edit.filter(|edit| edit.file == *file).map(|edit| &edit.content[..]);
            self.copy.rewrite(file, content, time)?;
        }
        self.build(commands, edited)
    }
}
