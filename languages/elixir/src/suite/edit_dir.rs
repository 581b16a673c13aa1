//! A job's second copy of the project, for the mutants that must be compiled as plain edits.

use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_edits::{Backend, BuildResult, Edit, Failure, LaterLines, build_edit};
use mutare_language::{Allowance, LanguageError, Outcome, Status, Switch};
use mutare_sandbox::{JobDir, Overlay, TmpDir};
use mutare_schema::Mutant;

use super::MixSuite;
use super::protocol::{Request, Source};
use super::vm::{Setting, Vm};
use crate::mix::{copy, empty_folder};
use crate::partition::Slot;

/// Mix goes by times in whole seconds, for a file that keeps its size and for an app's siblings.
const TICK: Duration = Duration::from_millis(1050);

pub(super) struct EditDir {
    job: usize,
    pub(super) dir: JobDir,
    build: Utf8PathBuf,
    /// A copy of the unmutated project's build, on which each edit is compiled.
    pristine: Utf8PathBuf,
    built: Instant,
    /// A copy of the build of the last edit that was compiled in a restart, and that edit.
    last: (Utf8PathBuf, Option<Edit>),
    /// What compiling and starting may use. `None` until the unmutated project has passed here.
    start: Option<Allowance>,
    /// A VM that can start the project again, while another is in use.
    pub(super) vm: Option<Vm>,
}

/// Compiles in the VM that then runs the tests.
pub(super) struct MixBackend<'a> {
    pub(super) edit_dir: &'a mut EditDir,
    pub(super) suite: &'a MixSuite,
    pub(super) tmp: &'a TmpDir,
}

/// Builds one edit in new VMs.
struct EditBuild<'a> {
    backend: MixBackend<'a>,
    setting: Setting,
}

impl EditDir {
    pub(super) fn open(
        suite: &MixSuite,
        job: usize,
        scratch: &Utf8Path,
        tmp: &TmpDir,
    ) -> Result<Self, LanguageError> {
        let (mix, name) = (&suite.mix, format!("edit-{job}"));
        let mut dir = JobDir::open(&mix.context.mirror, &name, Overlay::new(), scratch.into())?;
        let [build, pristine, last] =
            ["test", "kept", "last"].map(|it| mix.home.join(&name).join("_build").join(it));
        mix.link(&mut dir.tree, &build)?;
        dir.tree.watch();
        let mut edit_dir = Self {
            job,
            dir,
            build,
            pristine,
            built: Instant::now(),
            last: (last, None),
            start: None,
            vm: None,
        };
        let mut backend = MixBackend { edit_dir: &mut edit_dir, suite, tmp };
        // A flaky test gets a second chance.
        if let Err(failure) = backend.build_and_test_unedited()?
            && backend.build_and_test_unedited()?.is_err()
        {
            tracing::warn!(
                "the unmutated project fails in the copy that is for plain edits, so the mutants \
                 that need one are unmeasured:\n{}",
                failure.trim()
            );
        }
        Ok(edit_dir)
    }
}

impl MixBackend<'_> {
    /// Compiles the edit and starts it, in a new VM.
    pub(super) fn start(
        self,
        mutant: &Mutant,
        setting: Setting,
    ) -> Result<Result<Vm, Outcome>, LanguageError> {
        if self.edit_dir.start.is_none() {
            return Ok(Err(Outcome::of(Status::Unreadable)));
        }
        let edit = self.edit(mutant)?;
        Ok(match build_edit(&mut EditBuild { backend: self, setting }, &edit)? {
            Ok(started) => started,
            Err((status, failed)) => Err(Outcome { status, ..failed }),
        })
    }

    /// A VM whose next start compiles this edit, or none, and what that start may use.
    pub(super) fn stopped_vm(
        mut self,
        edit: Option<&Mutant>,
    ) -> Result<Option<(Vm, Allowance)>, LanguageError> {
        let Some(allowance) = self.edit_dir.start else { return Ok(None) };
        let mut vm = self.edit_dir.vm.take();
        if vm.is_none()
            && let Ok(new) = self.compile(None, self.unedited())?
        {
            vm = new.stopped(allowance)?;
        }
        let edit = edit.map(|mutant| self.edit(mutant)).transpose()?;
        self.lay_out(edit.as_ref())?;
        Ok(self.suite.lessons.note_a_stop(vm).map(|vm| (vm, allowance)))
    }

    /// For an edit that has just been compiled, so that its next start need not do that again.
    pub(super) fn keep_the_build(self, mutant: &Mutant) -> Result<(), LanguageError> {
        let edit = Some(self.edit(mutant)?);
        let EditDir { build, last: (folder, kept), .. } = self.edit_dir;
        if *kept != edit {
            *kept = edit;
            empty_folder(folder)?;
            copy(build, folder)?;
        }
        Ok(())
    }

    fn edit(&self, mutant: &Mutant) -> Result<Edit, LanguageError> {
        let keeps_the_size = mutant.replacement.len() == (mutant.start..mutant.end).len();
        if keeps_the_size || self.suite.app_names.len() > 1 {
            std::thread::sleep(TICK.saturating_sub(self.edit_dir.built.elapsed()));
        }
        Edit::of(mutant, &self.suite.mix.context.mirror, LaterLines::MoveUp)
    }

    fn unedited(&self) -> Setting {
        self.suite.setting(Switch::Off)
    }

    /// Builds and tests the unmutated project from nothing. Gives the start's time, or the errors.
    fn build_and_test_unedited(&mut self) -> Result<Result<Duration, String>, LanguageError> {
        let (suite, EditDir { dir, build, pristine, .. }) = (self.suite, &mut *self.edit_dir);
        dir.tree.set_overlay(Overlay::new())?;
        dir.tree.restore()?;
        [&*build, &*pristine].into_iter().try_for_each(|folder| empty_folder(folder))?;
        suite.mix.link_dependencies(build)?;
        let unlimited = Allowance { time: Allowance::UNMUTATED_TIME, ..suite.start };
        let mut vm = match self.start_vm(self.unedited(), unlimited)? {
            Ok(vm) => vm,
            Err(failed) => return Ok(Err(failed.output)),
        };
        self.edit_dir.built = Instant::now();
        copy(&self.edit_dir.build, &self.edit_dir.pristine)?;
        let whole = suite.prepare_whole(&mut vm);
        let reply = vm.ask(Request::Run("*"), 0, whole)?;
        if reply.outcome.status != Status::Passed {
            return Ok(Err(reply.outcome.output));
        }
        let elapsed = vm.started.elapsed;
        self.edit_dir.start = Some(suite.allowance_like(&vm.started));
        if reply.spoiled.is_none() && suite.may_restart() {
            self.edit_dir.vm = vm.stopped(suite.start)?;
        }
        Ok(Ok(elapsed))
    }

    fn allowance(&self) -> Allowance {
        self.edit_dir.start.expect("no edit is built before the project has passed")
    }

    /// Puts this edit alone on its own last build, or on that of the unmutated project.
    fn lay_out(&mut self, edit: Option<&Edit>) -> Result<(), LanguageError> {
        let EditDir { dir, build, pristine, last: (last, kept), .. } = &mut *self.edit_dir;
        dir.tree.set_overlay(edit.map(Edit::overlay).unwrap_or_default())?;
        dir.restore_tree()?;
        empty_folder(build)?;
        copy(if edit.is_some() && edit == kept.as_ref() { last } else { pristine }, build)
    }

    fn compile(
        &mut self,
        edit: Option<&Edit>,
        setting: Setting,
    ) -> Result<Result<Vm, Outcome>, LanguageError> {
        self.edit_dir.last.1 = None;
        self.lay_out(edit)?;
        self.start_vm(setting, self.allowance())
    }

    fn start_vm(
        &self,
        setting: Setting,
        allowance: Allowance,
    ) -> Result<Result<Vm, Outcome>, LanguageError> {
        let EditDir { job, dir, build, .. } = &*self.edit_dir;
        let mut command =
            self.suite.server(dir.root(), (*job, Slot::Own), Source::Plain, setting.switch);
        command.env("MIX_BUILD_PATH", build).env("TMPDIR", self.tmp.emptied()?);
        let supervisor = &self.suite.mix.context.test_supervisor;
        let confined = dir.process_group(supervisor, &[build])?;
        Vm::start(confined, (command, Source::Plain), setting, allowance)
    }
}

impl Backend for EditBuild<'_> {
    /// An edit that compiles may still keep the application from starting.
    type Output = Result<Vm, Outcome>;
    type Report = Outcome;

    fn build(&mut self, edit: &Edit) -> Result<BuildResult<Self>, LanguageError> {
        let failed = match self.backend.compile(Some(edit), self.setting)? {
            Err(failed) if failed.status == Status::Unviable => failed,
            started => return Ok(Ok(started)),
        };
        let failure = match self.backend.allowance().time {
            limit if failed.elapsed >= limit => Failure::Overran(limit),
            _ if failed.output.contains("== Compilation error in file ") => Failure::Rejected,
            // Another of Mix's compilers may have failed, for a reason of its own.
            _ => Failure::Unexplained,
        };
        Ok(Err((failure, failed)))
    }

    fn build_unedited(
        &mut self,
        after: Failure,
    ) -> Result<Result<Duration, String>, LanguageError> {
        match after {
            // The limit came from a build from scratch, so the control is one too.
            Failure::Overran(_) => self.backend.build_and_test_unedited(),
            _ => {
                let started = self.backend.compile(None, self.backend.unedited())?;
                Ok(started.map(|vm| vm.started.elapsed).map_err(|it| it.output))
            }
        }
    }
}
