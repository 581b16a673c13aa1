//! All that a folder held at one moment, modification times included.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::disk::{self, Stamp};

/// A state of a tree that [`super::Checkpoints`] can return to. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Checkpoint(pub(super) SavedEntry);

#[derive(Clone, Debug)]
pub(super) enum SavedEntry {
    Folder(Arc<Folder>),
    File(Arc<Version>),
    Link(PathBuf),
}

#[derive(Debug)]
pub(super) struct Folder {
    mode: u32,
    entries: BTreeMap<OsString, SavedEntry>,
}

#[derive(Debug)]
pub(super) struct Version {
    backup: Backup,
    mode: u32,
    modified: SystemTime,
    /// The stamp of the file that last held this version.
    stamp: Mutex<Stamp>,
}

#[derive(Debug)]
pub(super) enum Backup {
    Mirrored(PathBuf),
    /// Removed with the last checkpoint that needs it.
    Stashed(PathBuf),
}

impl SavedEntry {
    /// Only files that `earlier` does not hold are backed up. Sockets and the like are left out.
    pub(super) fn read(
        path: &Path,
        metadata: &Metadata,
        earlier: Option<&Self>,
        back_up: &mut impl FnMut(&Path) -> io::Result<Backup>,
    ) -> io::Result<Option<Self>> {
        let mode = disk::mode_of(metadata);
        Ok(Some(match earlier {
            Some(Self::File(version)) if version.is_at(metadata) => Self::File(version.clone()),
            _ if metadata.is_symlink() => Self::Link(path.read_link()?),
            _ if metadata.is_file() => Self::File(Arc::new(Version {
                backup: back_up(path)?,
                mode,
                modified: metadata.modified()?,
                stamp: Mutex::new(Stamp::of(metadata)),
            })),
            _ if metadata.is_dir() => {
                let mut entries = BTreeMap::new();
                for entry in path.read_dir()? {
                    let entry = entry?;
                    let name = entry.file_name();
                    let earlier = match earlier {
                        Some(Self::Folder(folder)) => folder.entries.get(&name),
                        _ => None,
                    };
                    let node = Self::read(&entry.path(), &entry.metadata()?, earlier, back_up)?;
                    entries.extend(node.map(|node| (name, node)));
                }
                Self::Folder(Arc::new(Folder { mode, entries }))
            }
            _ => return Ok(None),
        }))
    }

    /// Makes `path` hold this node and nothing else. `found` describes what is there now.
    pub(super) fn establish(&self, path: &Path, found: Option<Metadata>) -> io::Result<()> {
        let is_in_place = found.as_ref().is_some_and(|found| match self {
            Self::Folder(_) => found.is_dir(),
            Self::File(version) => version.is_at(found),
            Self::Link(target) => path.read_link().is_ok_and(|it| it == *target),
        });
        if !is_in_place {
            path.parent().map(disk::open_up).transpose()?;
            disk::remove(path)?;
        }
        match self {
            Self::Folder(folder) if is_in_place => folder.fill(path, found),
            Self::Folder(folder) => fs::create_dir(path).and_then(|()| folder.fill(path, None)),
            _ if is_in_place => Ok(()),
            Self::File(version) => version.write(path),
            Self::Link(target) => symlink(target, path),
        }
    }
}

impl Folder {
    fn fill(&self, path: &Path, found: Option<Metadata>) -> io::Result<()> {
        if found.is_some_and(|found| disk::mode_of(&found) != self.mode) {
            disk::open_up(path)?;
        }
        let mut present = BTreeMap::new();
        for entry in path.read_dir()? {
            let entry = entry?;
            if self.entries.contains_key(&entry.file_name()) {
                present.insert(entry.file_name(), entry.metadata()?);
            } else {
                disk::open_up(path)?;
                disk::remove(&entry.path())?;
            }
        }
        for (name, node) in &self.entries {
            node.establish(&path.join(name), present.remove(name))?;
        }
        // Last of all, because a read-only folder had to be opened up to be filled.
        if disk::mode_of(&path.symlink_metadata()?) != self.mode {
            disk::set_mode(path, self.mode)?;
        }
        Ok(())
    }
}

impl Version {
    fn is_at(&self, metadata: &Metadata) -> bool {
        metadata.is_file()
            && disk::mode_of(metadata) == self.mode
            && *self.stamp.lock() == Stamp::of(metadata)
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let (Backup::Mirrored(backup) | Backup::Stashed(backup)) = &self.backup;
        let mut file = File::create_new(path)?;
        io::copy(&mut File::open(backup)?, &mut file)?;
        file.set_modified(self.modified)?;
        disk::set_mode(path, self.mode)?;
        *self.stamp.lock() = Stamp::of(&file.metadata()?);
        Ok(())
    }
}

impl Drop for Backup {
    fn drop(&mut self) {
        if let Self::Stashed(path) = self {
            let _ = fs::remove_file(path);
        }
    }
}
