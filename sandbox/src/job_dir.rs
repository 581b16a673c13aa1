//! The folders that one job has to itself.

use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    ChildError, Mirror, MirrorError, Overlay, ProcessGroup, TestSupervisor, Tree, empty_folder,
};

/// A copy of the project, and a folder for temporary files.
#[derive(Debug)]
pub struct JobDir {
    pub tree: Tree,
    /// Holds the copy of the root, and what lies beside that.
    base: Utf8PathBuf,
    scratch: Utf8PathBuf,
}

impl JobDir {
    /// Brings the tree called `name` up to date, and leaves `scratch` as it is.
    pub fn open(
        mirror: &Mirror,
        name: &str,
        overlay: Overlay,
        scratch: Utf8PathBuf,
    ) -> Result<Self, MirrorError> {
        Ok(Self { tree: mirror.tree(name, overlay)?, base: mirror.tree_base(name), scratch })
    }

    pub fn root(&self) -> &Utf8Path {
        self.tree.root()
    }

    /// For `TMPDIR`.
    pub fn scratch(&self) -> &Utf8Path {
        &self.scratch
    }

    /// A group whose processes may write only to the job's folders and to `also`.
    pub fn process_group(
        &self,
        supervisor: &TestSupervisor,
        also: &[&Utf8Path],
    ) -> Result<ProcessGroup, ChildError> {
        supervisor.process_group(&[&[self.base.as_path(), &self.scratch], also].concat())
    }

    pub fn empty_scratch(&self) -> Result<&Utf8Path, MirrorError> {
        empty_folder(&self.scratch).map_err(MirrorError::writing(&self.scratch))?;
        Ok(&self.scratch)
    }

    pub fn restore_tree(&self) -> Result<(), MirrorError> {
        if self.tree.is_disturbed() { self.tree.restore() } else { Ok(()) }
    }

    /// Undoes all that a test has written, which must not reach the next one.
    pub fn reset(&self) -> Result<(), MirrorError> {
        self.restore_tree()?;
        if is_empty(&self.scratch) { Ok(()) } else { self.empty_scratch().map(drop) }
    }
}

/// False for a folder that is missing.
pub fn is_empty(folder: &Utf8Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
