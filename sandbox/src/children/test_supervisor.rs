//! Process groups for whatever may run a mutant's code.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::{ChildError, Confinement, ProcessGroup, Supervisor};
use crate::disk::empty_folder;
use crate::preload::{self, SharedFile};

/// Opens groups whose children are confined, preload the library, and leave no process behind.
#[derive(Clone, Debug)]
pub struct TestSupervisor {
    supervisor: Supervisor,
    confinement: Confinement,
    /// What every group may write to, besides its own folders.
    writable: Vec<Utf8PathBuf>,
    /// Where the library is, if there is one for this target.
    preload: Option<Utf8PathBuf>,
}

impl TestSupervisor {
    /// `folder` is emptied, and then holds the library and the files shared with it.
    pub fn new(
        supervisor: &Supervisor,
        confinement: Confinement,
        writable: Vec<Utf8PathBuf>,
        folder: Utf8PathBuf,
    ) -> io::Result<Self> {
        empty_folder(&folder)?;
        let preload = preload::install(&folder)?.then_some(folder);
        Ok(Self { supervisor: supervisor.clone(), confinement, writable, preload })
    }

    pub fn writable(&self) -> &[Utf8PathBuf] {
        &self.writable
    }

    pub fn confinement(&self) -> Confinement {
        self.confinement
    }

    /// The children may write below the folders `own`, which are made if missing. That right is to
    /// the folder and not to its name, so empty such a folder rather than replace it.
    pub fn process_group(&self, own: &[&Utf8Path]) -> Result<ProcessGroup, ChildError> {
        own.iter().try_for_each(fs::create_dir_all)?;
        let mut group = self.supervisor.process_group()?;
        let shared = self.preload.as_ref().map(|folder| folder.join(group.group_id().to_string()));
        group.shared = shared.map(SharedFile::create).transpose()?;
        let own = own.iter().copied().chain(group.shared.as_ref().map(SharedFile::path));
        group.writable = own.map(Utf8Path::to_owned).chain(self.writable.clone()).collect();
        group.confinement = self.confinement;
        group.follow_descendants()?;
        Ok(group)
    }
}
