//! Which files make up a project, and what they hold.

mod entry;
mod error;
mod expect;
mod git;
mod ignore_rules;
mod include;
mod links;
mod repository;
mod scan;
mod walk;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
pub use error::{Difference, SnapshotError};
pub use git::{
    GIT_REDIRECTIONS, ask as ask_git, ask_with_index as ask_git_with_index, tracked_files,
};
pub use links::Target;
use mutare_schema::{FileEntry, RelPath};
pub use scan::SnapshotOptions;
pub use walk::DEFAULT_OUT;

use crate::spec::TreeSpec;

/// A project at one moment. It holds digests, not contents.
#[derive(Clone, Debug)]
pub struct Snapshot {
    root: Utf8PathBuf,
    files: Vec<FileEntry>,
    ignored: Vec<RelPath>,
    /// The root, and what is mirrored from outside it.
    pub(crate) tops: Vec<Utf8PathBuf>,
    pub(crate) spec: Arc<TreeSpec>,
    /// Kept, because finding them walks the folders behind links.
    aliases: OnceLock<BTreeMap<RelPath, Target>>,
}

impl Snapshot {
    /// Absolute, with no link in it.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// Sorted by path.
    pub fn files(&self) -> &[FileEntry] {
        &self.files
    }

    /// The topmost files and folders that an ignore file kept out, sorted.
    pub fn ignored(&self) -> &[RelPath] {
        &self.ignored
    }

    /// For a snapshot of what a manifest lists, since only the manifest knows what was ignored.
    #[must_use]
    pub fn with_ignored(self, ignored: Vec<RelPath>) -> Self {
        Self { ignored, ..self }
    }

    /// For code that was built elsewhere: the root of each copy gets a path that ends in `nest`.
    #[must_use]
    pub fn nested_in(self, nest: &RelPath) -> Self {
        Self { spec: Arc::new(self.spec.nested_in(nest.as_str().into())), ..self }
    }
}

fn resolve_root(root: &Utf8Path) -> Result<Utf8PathBuf, SnapshotError> {
    let resolved = root.canonicalize_utf8().ok().filter(|resolved| resolved.is_dir());
    resolved.ok_or_else(|| SnapshotError::NoProject(root.to_owned()))
}
