//! Starting a job's target folder from the metamutant's, so that no dependency is built twice.

use std::collections::HashSet;
use std::path::PathBuf;

use camino::Utf8Path;
use mutare_language::{LanguageError, tool};
use mutare_sandbox::copy_folder;
use walkdir::DirEntry;

use crate::builder::CargoBuild;

/// Files of the metamutant's target folder, as Cargo reported them.
pub(super) struct Seed {
    /// The compiler replaces a library and never writes into one.
    shared: HashSet<PathBuf>,
    /// What is built again anyway, or belongs to running tests.
    left_out: HashSet<PathBuf>,
}

impl Seed {
    pub(super) fn of(build: &CargoBuild, scratch: Option<&Utf8Path>) -> Self {
        let local = build.artifacts.local_artifacts.iter().flat_map(|it| &it.filenames);
        Self {
            shared: build.artifacts.dependencies.iter().map(PathBuf::from).collect(),
            left_out: local.map(PathBuf::from).chain(scratch.map(PathBuf::from)).collect(),
        }
    }

    /// Does nothing if `to` exists. Otherwise also empties `tree`, so that every source there is
    /// written anew, and Cargo never takes the metamutant for its build.
    pub(super) fn copy(
        &self,
        from: &Utf8Path,
        to: &Utf8Path,
        tree: &Utf8Path,
    ) -> Result<(), LanguageError> {
        if to.exists() {
            return Ok(());
        }
        let unfinished = to.with_extension("unfinished");
        [tree, &unfinished].into_iter().try_for_each(tool::empty_folder)?;
        let is_wanted = |it: &DirEntry| {
            !self.left_out.contains(it.path())
                && (it.depth() > 3 || it.file_name() != "incremental")
        };
        copy_folder(from, &unfinished, is_wanted, |it| self.shared.contains(it.path()))
            .and_then(|()| std::fs::rename(&unfinished, to))
            .map_err(LanguageError::io(to))
    }
}
