//! A job's second copy of the project, for the mutants that must be compiled as plain edits.

use std::process::Command;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{Allowance, LanguageError, Status, tool};
use mutare_sandbox::{Overlay, Tree};
use mutare_schema::Mutant;

use super::MixSuite;
use super::protocol::{Request, VmKind};
use super::vm::{Ran, Vm};
use crate::mix::empty_folder;

/// Mix tells a changed file by its time in whole seconds.
const TICK: Duration = Duration::from_millis(1050);

pub(super) struct Editor {
    job: usize,
    pub(super) tree: Tree,
    build: Utf8PathBuf,
    /// A copy of the unmutated project's build, on which each edit is compiled.
    pristine: Utf8PathBuf,
    /// What compiling and starting may use. `None` until the unmutated project has passed here.
    start: Option<Allowance>,
    /// How long the unmutated project took for that.
    last_start: Duration,
}

impl Editor {
    /// `server` makes the command that starts a VM in a folder.
    pub(super) fn open(
        suite: &MixSuite,
        job: usize,
        server: impl Fn(&Utf8Path) -> Result<Command, LanguageError>,
    ) -> Result<Self, LanguageError> {
        let (mix, name) = (&suite.mix, format!("edit-{job}"));
        let mut tree = mix.context.mirror.tree(&name, Overlay::new())?;
        tree.watch();
        let [build, pristine] = ["test", "kept"].map(|it| mix.home.join(&name).join(it));
        let mut editor =
            Self { job, tree, build, pristine, start: None, last_start: Duration::ZERO };
        // A flaky test gets a second chance.
        if let Some(failure) = editor.prove(suite, &server)?
            && editor.prove(suite, &server)?.is_some()
        {
            tracing::warn!(
                "the unmutated project fails in the copy that is for plain edits, so the mutants \
                 that need one are unmeasured:\n{}",
                String::from_utf8_lossy(&failure).trim()
            );
        }
        Ok(editor)
    }

    /// Builds and tests the unmutated project. The output, if that fails.
    fn prove(
        &mut self,
        suite: &MixSuite,
        server: impl Fn(&Utf8Path) -> Result<Command, LanguageError>,
    ) -> Result<Option<Vec<u8>>, LanguageError> {
        self.tree.restore()?;
        [&self.build, &self.pristine].into_iter().try_for_each(|folder| empty_folder(folder))?;
        suite.mix.lend_dependencies(&self.build)?;
        let patient = Allowance { time: Allowance::PATIENCE, ..suite.start };
        let command = self.with_build(server(self.tree.root())?);
        let mut vm = match Vm::start(suite, self.job, command, VmKind::Edit, patient)? {
            Ok(vm) => vm,
            Err(failed) => return Ok(Some(failed.output)),
        };
        let built = Instant::now();
        suite.mix.copy(&self.build.join("."), &self.pristine)?;
        let whole = suite.prepare_whole(&mut vm);
        let ran = vm.ask(Request::Run("*"), 0, whole)?;
        if ran.status != Status::Passed {
            return Ok(Some(ran.output));
        }
        self.last_start = vm.started.elapsed;
        self.start = Some(suite.allowance_like(&vm.started));
        std::thread::sleep(TICK.saturating_sub(built.elapsed()));
        Ok(None)
    }

    /// Compiles the edit and starts its VM.
    pub(super) fn start(
        &mut self,
        suite: &MixSuite,
        mutant: &Mutant,
        server: impl Fn(&Utf8Path) -> Result<Command, LanguageError>,
    ) -> Result<Result<Vm, Ran>, LanguageError> {
        let Some(allowance) = self.start else { return Ok(Err(Ran::unreadable())) };
        let mut text = suite.mix.context.mirror.read(&mutant.file)?;
        text.splice(mutant.start as usize..mutant.end as usize, mutant.replacement.bytes());
        let edit = Overlay::from([(mutant.file.clone(), text)]);
        Ok(match self.compile(suite, edit.clone(), allowance, &server)? {
            // A compile that ran out of time may only have met a slow machine.
            Err(late) if late.status == Status::Unviable && late.elapsed >= allowance.time => {
                self.tree.set_overlay(Overlay::new())?;
                let is_quick = self.prove(suite, server)?.is_none()
                    && Allowance::is_well_inside(self.last_start, allowance.time);
                Err(if is_quick { late } else { Ran { status: Status::Unreadable, ..late } })
            }
            // Another of Mix's compilers may have failed, for a reason of its own.
            Err(failed) if failed.status == Status::Unviable && !is_from_the_compiler(&failed) => {
                if let Err(control) = self.compile(suite, Overlay::new(), allowance, &server)? {
                    return Err(LanguageError::StoppedBuilding(tool::text(&control.output)));
                }
                self.compile(suite, edit, allowance, &server)?
            }
            started => started,
        })
    }

    /// Compiles the project with this edit alone, on the build that the unmutated project made.
    fn compile(
        &mut self,
        suite: &MixSuite,
        edit: Overlay,
        allowance: Allowance,
        server: impl Fn(&Utf8Path) -> Result<Command, LanguageError>,
    ) -> Result<Result<Vm, Ran>, LanguageError> {
        self.tree.set_overlay(edit)?;
        if self.tree.is_disturbed() {
            self.tree.restore()?;
        }
        empty_folder(&self.build)?;
        suite.mix.copy(&self.pristine.join("."), &self.build)?;
        Vm::start(
            suite,
            self.job,
            self.with_build(server(self.tree.root())?),
            VmKind::Edit,
            allowance,
        )
    }

    fn with_build(&self, mut command: Command) -> Command {
        command.env("MIX_BUILD_PATH", &self.build);
        command
    }
}

fn is_from_the_compiler(failed: &Ran) -> bool {
    tool::text(&failed.output).contains("== Compilation error in file ")
}
