//! The folders that one job's tests have to themselves.

use std::path::Path;
use std::process::Command;

use camino::Utf8PathBuf;
use mutare_sandbox::{Lane, Tree};

use super::recording::{Call, is_empty};
use super::{CargoSuite, Folder, Test, control, control_folder, job_tree_name};
use crate::LanguageError;
use crate::rust::builder::METAMUTANT_TREE;
use crate::rust::tool::empty_folder;

pub(super) struct Quarters {
    tree: Tree,
    scratch: Utf8PathBuf,
    /// Where a test that calls Cargo builds, so that it replaces no executable that is in use.
    target: Utf8PathBuf,
    /// The job's process group, which names its control file.
    group: u32,
}

impl Quarters {
    /// With the lane whose children may write to them.
    pub(super) fn new(suite: &CargoSuite, job: usize) -> Result<(Self, Lane), LanguageError> {
        let (workshop, name) = (&suite.workshop, job_tree_name(job));
        let mut tree = workshop.mirror.tree(&name, suite.metamutant.clone())?;
        tree.set_links(suite.programs.clone())?;
        tree.watch();
        let [scratch, target] =
            ["tmp", "target"].map(|it| workshop.state.join(format!("{it}-{job}")));
        empty_folder(&scratch)?;
        // The paths that are compiled into a test lead to the last two, which all jobs share.
        let lane = workshop.test_lanes.lane(&[
            &workshop.mirror.tree_base(&name),
            &scratch,
            &target,
            &control_folder(workshop),
            &workshop.mirror.tree_base(METAMUTANT_TREE),
            &workshop.state.join("target"),
        ])?;
        Ok((Self { tree, scratch, target, group: lane.group_id() }, lane))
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
