//! A job's second copy of the project, for the mutants that must be compiled as plain edits.

use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_edits::{Backend, BuildResult, Edit, Failure, LaterLines, build_edit};
use mutare_language::{Allowance, LanguageError, Outcome, Status};
use mutare_sandbox::{JobDir, Overlay, TmpDir};
use mutare_schema::Mutant;

use super::MixSuite;
use super::protocol::{Request, VmKind};
use super::vm::Vm;
use crate::mix::{copy, empty_folder};
use crate::partition::Slot;

/// Mix tells a changed file by its time in whole seconds.
const TICK: Duration = Duration::from_millis(1050);

pub(super) struct EditDir {
    job: usize,
    pub(super) dir: JobDir,
    build: Utf8PathBuf,
    /// A copy of the unmutated project's build, on which each edit is compiled.
    pristine: Utf8PathBuf,
    /// What compiling and starting may use. `None` until the unmutated project has passed here.
    start: Option<Allowance>,
}

/// Compiles in the VM that then runs the tests.
pub(super) struct MixBackend<'a> {
    pub(super) edit_dir: &'a mut EditDir,
    pub(super) suite: &'a MixSuite,
    pub(super) tmp: &'a TmpDir,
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
        let [build, pristine] =
            ["test", "kept"].map(|it| mix.home.join(&name).join("_build").join(it));
        mix.link(&mut dir.tree, &build)?;
        dir.tree.watch();
        let mut edit_dir = Self { job, dir, build, pristine, start: None };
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
    /// Compiles the edit and starts its VM.
    pub(super) fn start(mut self, mutant: &Mutant) -> Result<Result<Vm, Outcome>, LanguageError> {
        if self.edit_dir.start.is_none() {
            return Ok(Err(Outcome::of(Status::Unreadable)));
        }
        let edit = Edit::of(mutant, &self.suite.mix.context.mirror, LaterLines::MoveUp)?;
        Ok(match build_edit(&mut self, &edit)? {
            Ok(started) => started,
            Err((status, failed)) => Err(Outcome { status, ..failed }),
        })
    }

    /// Builds and tests the unmutated project from nothing. Gives the start's time, or the errors.
    fn build_and_test_unedited(&mut self) -> Result<Result<Duration, String>, LanguageError> {
        let (suite, EditDir { dir, build, pristine, .. }) = (self.suite, &mut *self.edit_dir);
        dir.tree.set_overlay(Overlay::new())?;
        dir.tree.restore()?;
        [&*build, &*pristine].into_iter().try_for_each(|folder| empty_folder(folder))?;
        suite.mix.link_dependencies(build)?;
        let mut vm =
            match self.start_vm(Allowance { time: Allowance::UNMUTATED_TIME, ..suite.start })? {
                Ok(vm) => vm,
                Err(failed) => return Ok(Err(failed.output)),
            };
        let built = Instant::now();
        copy(&self.edit_dir.build, &self.edit_dir.pristine)?;
        let whole = suite.prepare_whole(&mut vm);
        let Outcome { status, output, .. } = vm.ask(Request::Run("*"), 0, whole)?.outcome;
        if status != Status::Passed {
            return Ok(Err(output));
        }
        self.edit_dir.start = Some(suite.allowance_like(&vm.started));
        std::thread::sleep(TICK.saturating_sub(built.elapsed()));
        Ok(Ok(vm.started.elapsed))
    }

    fn allowance(&self) -> Allowance {
        self.edit_dir.start.expect("no edit is built before the project has passed")
    }

    /// Compiles the project with this edit alone, on the build that the unmutated project made.
    fn compile(&mut self, edit: Overlay) -> Result<Result<Vm, Outcome>, LanguageError> {
        let EditDir { dir, build, pristine, .. } = &mut *self.edit_dir;
        dir.tree.set_overlay(edit)?;
        dir.restore_tree()?;
        empty_folder(build)?;
        copy(pristine, build)?;
        self.start_vm(self.allowance())
    }

    fn start_vm(&self, allowance: Allowance) -> Result<Result<Vm, Outcome>, LanguageError> {
        let EditDir { job, dir, build, .. } = &*self.edit_dir;
        let mut command = self.suite.server(dir.root(), (*job, Slot::Own), VmKind::Edit, allowance);
        command.env("MIX_BUILD_PATH", build).env("TMPDIR", self.tmp.emptied()?);
        let supervisor = &self.suite.mix.context.test_supervisor;
        Vm::start(dir.process_group(supervisor, &[build])?, command, allowance)
    }
}

impl Backend for MixBackend<'_> {
    /// An edit that compiles may still keep the application from starting.
    type Output = Result<Vm, Outcome>;
    type Report = Outcome;

    fn build(&mut self, edit: &Edit) -> Result<BuildResult<Self>, LanguageError> {
        let failed = match self.compile(edit.overlay())? {
            Err(failed) if failed.status == Status::Unviable => failed,
            started => return Ok(Ok(started)),
        };
        let failure = match self.allowance().time {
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
            Failure::Overran(_) => self.build_and_test_unedited(),
            _ => {
                let started = self.compile(Overlay::new())?;
                Ok(started.map(|vm| vm.started.elapsed).map_err(|it| it.output))
            }
        }
    }
}
