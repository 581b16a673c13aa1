//! The folders that one job's tests have to themselves.

use std::path::Path;
use std::process::Command;

use camino::Utf8PathBuf;
use mutare_language::LanguageError;
use mutare_sandbox::{ProcessGroup, Tree};

use super::recording::{Call, is_empty};
use super::{CargoSuite, Folder, Test, control, control_folder, job_tree_name};
use crate::builder::METAMUTANT_TREE;
use crate::tool::empty_folder;

pub(super) struct JobFolders {
    tree: Tree,
    scratch: Utf8PathBuf,
    /// Where a test that calls Cargo builds, so that it replaces no executable that is in use.
    target: Utf8PathBuf,
    /// The job's process group, which names its control file.
    group: u32,
}

impl JobFolders {
    /// With the process group whose children may write to them.
    pub(super) fn new(
        suite: &CargoSuite,
        job: usize,
    ) -> Result<(Self, ProcessGroup), LanguageError> {
        let (context, name) = (&suite.context, job_tree_name(job));
        let mut tree = context.mirror.tree(&name, suite.metamutant.clone())?;
        tree.set_links(suite.programs.clone())?;
        tree.watch();
        let [scratch, target] =
            ["tmp", "target"].map(|it| context.state.join(format!("{it}-{job}")));
        empty_folder(&scratch)?;
        // The paths that are compiled into a test lead to the last two, which all jobs share.
        let process_group = context.test_supervisor.process_group(&[
            &context.mirror.tree_base(&name),
            &scratch,
            &target,
            &control_folder(context),
            &context.mirror.tree_base(METAMUTANT_TREE),
            &context.state.join("target"),
        ])?;
        Ok((Self { tree, scratch, target, group: process_group.group_id() }, process_group))
    }

    pub(super) fn command(&self, suite: &CargoSuite, test: &Test, call: &Call) -> Command {
        let mut command = call.command();
        command.args(&test.arguments);
        command.env("TMPDIR", &self.scratch).env(control::VARIABLE, self.group.to_string());
        let in_own_tree = |path: &Path| {
            let inside = path.strip_prefix(suite.build_tree.root()).ok()?;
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
    pub(super) fn tidy(&self) -> Result<(), LanguageError> {
        if self.tree.is_disturbed() {
            self.tree.restore()?;
        }
        if is_empty(&self.scratch) { Ok(()) } else { empty_folder(&self.scratch) }
    }
}
