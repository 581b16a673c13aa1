//! The folders that one job has to itself.

use camino::{Utf8Path, Utf8PathBuf};

use crate::{ChildError, Mirror, MirrorError, Overlay, ProcessGroup, TestSupervisor, TmpDir, Tree};

/// A copy of the project, and a folder for temporary files.
#[derive(Debug)]
pub struct JobDir {
    pub tree: Tree,
    /// Holds the copy of the root, and what lies beside that.
    base: Utf8PathBuf,
    pub tmp: TmpDir,
}

impl JobDir {
    /// Brings the tree called `name` up to date, and leaves `tmp` as it is.
    pub fn open(
        mirror: &Mirror,
        name: &str,
        overlay: Overlay,
        tmp: Utf8PathBuf,
    ) -> Result<Self, MirrorError> {
        Ok(Self {
            tree: mirror.tree(name, overlay)?,
            base: mirror.tree_base(name),
            tmp: TmpDir::at(tmp),
        })
    }

    pub fn root(&self) -> &Utf8Path {
        self.tree.root()
    }

    /// A group whose processes may write only to the job's folders and to `also`.
    pub fn process_group(
        &self,
        supervisor: &TestSupervisor,
        also: &[&Utf8Path],
    ) -> Result<ProcessGroup, ChildError> {
        supervisor.process_group(&[&[self.base.as_path(), self.tmp.path()], also].concat())
    }

    pub fn restore_tree(&self) -> Result<(), MirrorError> {
        if self.tree.is_disturbed() { self.tree.restore() } else { Ok(()) }
    }

    /// Undoes all that a test has written, which must not reach the next one.
    pub fn reset(&self) -> Result<(), MirrorError> {
        self.restore_tree()?;
        if self.tmp.is_as_kept() { Ok(()) } else { self.tmp.emptied().map(drop) }
    }
}
