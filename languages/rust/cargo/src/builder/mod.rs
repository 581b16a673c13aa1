//! Cargo in the sandbox, with the runtime linked in.

mod compiler;
mod crate_checks;
pub(super) mod dep_info;
mod foreign_files;
pub(super) mod incremental;
mod outcome;

use std::process::Command;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Edition;
use mutare_language::{Allowance, BuildContext, LanguageError, Shortcut, tool};
use mutare_rust_harness::{BUILD_TREE, BuildRecord};
use mutare_sandbox::{
    Accesses, Captured, Conditions, Deadlocks, Finished, JobDir, Limits, Links, Overlay,
    ProcessGroup, Reader,
};
use mutare_schema::RelPath;

pub(super) use self::compiler::CargoCompiler;
pub(super) use self::outcome::CargoBuild;
use super::tools::{DebugInfo, Tools};
use super::workspace::{Ignored, Members, Selection, TestTool};
use super::{linked_code, wrappers};

pub(super) struct Builder {
    pub(super) context: BuildContext,
    pub(super) process_group: ProcessGroup,
    pub(super) tools: Tools,
    pub(super) selection: Selection,
    pub(super) members: Arc<Members>,
    /// What one run of Cargo may use.
    pub(super) limits: Limits,
    pub(super) doctests: DoctestBuild,
    tree_name: String,
    is_incremental: bool,
    /// Made by the first build, so that a kept tree is not first put back to the original.
    pub(super) dir: Option<JobDir>,
    /// What the last build had in place of the project's files.
    pub(super) overlay: Overlay,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DoctestBuild {
    AsRustdocWould,
    Merged,
}

impl Builder {
    pub(super) fn new(
        context: &BuildContext,
        selection: &Selection,
        tools: &Tools,
        members: &Arc<Members>,
    ) -> Result<Self, LanguageError> {
        Ok(Self {
            context: context.clone(),
            process_group: context.supervisor.process_group()?,
            tools: tools.clone(),
            selection: selection.clone(),
            members: Arc::clone(members),
            limits: Limits::default(),
            doctests: DoctestBuild::AsRustdocWould,
            tree_name: BUILD_TREE.to_owned(),
            is_incremental: incremental::builds_incrementally(context),
            dir: None,
            overlay: Overlay::new(),
        })
    }

    /// A builder with the same flags, and so the same dependencies, but folders of its own.
    pub(super) fn sibling(&self, name: &str) -> Result<Self, LanguageError> {
        let (state, mirror) = (self.context.state.join(name), self.context.mirror.apart());
        Ok(Self {
            context: BuildContext { state, mirror, ..self.context.clone() },
            process_group: self.context.supervisor.process_group()?,
            tools: self.tools.clone(),
            selection: self.selection.clone(),
            members: Arc::clone(&self.members),
            limits: Limits::default(),
            doctests: self.doctests,
            tree_name: name.to_owned(),
            is_incremental: true,
            dir: None,
            overlay: Overlay::new(),
        })
    }

    /// For a builder of edits, since a macro or a build script may run the mutant.
    pub(super) fn confine(&mut self) -> Result<(), LanguageError> {
        let dir = self.open(Overlay::new())?;
        self.process_group =
            dir.process_group(&self.context.test_supervisor, &[&self.context.state])?;
        self.dir = Some(dir);
        Ok(())
    }

    /// Unless there are none to merge, or that may change what they do.
    pub(super) fn merge_the_doctests_of(&mut self, CargoBuild { artifacts, .. }: &CargoBuild) {
        let local = || artifacts.local_artifacts.iter();
        let built = local().flat_map(|it| &it.filenames).chain(&artifacts.dependencies);
        let mut libraries = built.filter(|it| it.extension() == Some("rlib"));
        if self.context.shortcuts.has(Shortcut::MergedDoctests)
            && local().any(|it| it.target.doctest && it.target.edition < Edition::E2024)
            // rustdoc merges an ignored doctest as one that does nothing.
            && self.selection.test_arguments().ignored() == Ignored::LeftOut
        {
            match libraries.find(|it| linked_code::may_act_uncalled(it.as_std_path())) {
                Some(it) => tracing::debug!(
                    "each doctest is compiled on its own, since {it} may act on all"
                ),
                None => self.doctests = DoctestBuild::Merged,
            }
        }
    }

    /// Makes the next build compile every mutated file, and so run each build script that has one.
    pub(super) fn forget_the_last_metamutant(&mut self) -> Result<(), LanguageError> {
        self.dir = Some(self.open(Overlay::new())?);
        Ok(())
    }

    fn open(&self, overlay: Overlay) -> Result<JobDir, LanguageError> {
        let BuildContext { mirror, state, .. } = &self.context;
        let dir = JobDir::open(mirror, &self.tree_name, overlay, state.join("tmp"))?;
        // Tests may have had the tree since an earlier build.
        dir.tree.set_reader(Reader::Build);
        Ok(dir)
    }

    pub(super) fn target(&self) -> Utf8PathBuf {
        self.context.state.join("target")
    }

    /// Links the programs of a build that succeeded, and starts to watch for what tests write.
    pub(super) fn prepare_for_tests(&mut self, programs: Links) -> Result<(), LanguageError> {
        if let Some(JobDir { tree, .. }) = &mut self.dir {
            tree.set_links(programs)?;
            tree.watch();
        }
        Ok(())
    }

    /// Runs a test in the tree of the last build, and undoes what it wrote there.
    pub(super) fn run_test(
        &mut self,
        test: &mut Command,
        allowance: Allowance,
    ) -> Result<(Finished, Accesses), LanguageError> {
        let dir = self.dir.as_ref().expect("a build was made");
        test.env("TMPDIR", dir.tmp.emptied()?);
        self.process_group.set_conditions(allowance.conditions)?;
        self.process_group.set_deadlocks(self.context.shortcuts.deadlocks());
        dir.tree.set_reader(Reader::Tests);
        let finished = self.process_group.run(test, allowance.limits())?;
        let accesses = self.process_group.accesses()?;
        dir.tree.set_reader(Reader::Build);
        self.process_group.set_deadlocks(Deadlocks::Wait);
        self.process_group.set_conditions(Conditions::default())?;
        dir.restore_tree()?;
        Ok((finished, accesses))
    }

    pub(super) fn build(&mut self, overlay: Overlay) -> Result<CargoBuild, LanguageError> {
        self.run_cargo(overlay, |cargo| _ = cargo.arg("--message-format=json"))
    }

    /// `adjust` must choose a format of JSON for the messages.
    fn run_cargo(
        &mut self,
        overlay: Overlay,
        adjust: impl FnOnce(&mut Command),
    ) -> Result<CargoBuild, LanguageError> {
        let dir = self.write(overlay)?;
        let (root, tmp) = (dir.root().to_owned(), dir.tmp.emptied()?.to_owned());
        let mut command = self.cargo(&["test"], &root);
        without_running(&mut command, &self.selection);
        adjust(command.env(wrappers::LIST_USES, "1").env("TMPDIR", tmp));
        outcome::read(root, &self.run_in_the_tree(&mut command)?, &self.context.state)
    }

    /// Puts these files in place of the project's own.
    fn write(&mut self, mut overlay: Overlay) -> Result<&mut JobDir, LanguageError> {
        // The build is elsewhere, but tests take it for granted that they can write here.
        if self.context.mirror.root().join("target").symlink_metadata().is_err() {
            overlay.extend(RelPath::new("target/.keep").map(|path| (path, Vec::new())));
        }
        self.overlay.clone_from(&overlay);
        let dir = match self.dir.take() {
            Some(mut dir) => dir.tree.set_overlay(overlay).map(|()| dir)?,
            None => self.open(overlay)?,
        };
        Ok(self.dir.insert(dir))
    }

    /// What the command writes among the sources then belongs to every copy of them.
    pub(super) fn run_in_the_tree(
        &mut self,
        command: &mut Command,
    ) -> Result<Captured, LanguageError> {
        let tree = &mut self.dir.as_mut().expect("a build was made").tree;
        tree.keeping_products(|| {
            tool::finish_within(&mut self.process_group, command, self.limits)
        })?
    }

    pub(super) fn cargo(&self, subcommand: &[&str], root: &Utf8Path) -> Command {
        let mut command = cargo(&self.tools, &self.selection, subcommand, root, &self.target());
        command.arg(format!("--config=build.incremental={}", self.is_incremental));
        command.env(foreign_files::VARIABLE, foreign_files::folder(&self.context.state));
        BuildRecord::ask_of(&mut command);
        command
    }
}

/// Cargo with the run's packages, features and profile.
pub(super) fn cargo(
    tools: &Tools,
    selection: &Selection,
    subcommand: &[&str],
    root: &Utf8Path,
    target: &Utf8Path,
) -> Command {
    let tool = if subcommand[0] == "nextest" { TestTool::Nextest } else { TestTool::Cargo };
    let mut cargo = tools.cargo(subcommand, root, target);
    cargo.arg("--locked").args(selection.cargo_flags(tool));
    // A build script is told the profile's `debug`, so that stays as it is.
    let strip =
        |crates| format!("--config=profile.{}{crates}.strip='debuginfo'", selection.profile());
    cargo.arg(strip(".package.'*'"));
    cargo.args((tools.debug_info == DebugInfo::Stripped).then(|| strip("")));
    cargo
}

/// Makes `cargo test` stop once it has built.
pub(super) fn without_running(cargo_test: &mut Command, selection: &Selection) {
    match selection.has_only_doctests() {
        true => cargo_test.env(wrappers::SKIP_DOCTESTS, "1"),
        false => cargo_test.arg("--no-run"),
    };
}
