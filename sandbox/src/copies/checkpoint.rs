//! All that a folder held at one moment, modification times included.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::change_log::{ChangeLog, Changed, UNCHANGED};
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
        (earlier, changed): (Option<&Self>, &Changed),
        log: &mut ChangeLog,
        back_up: &mut impl FnMut(&Path) -> io::Result<Backup>,
    ) -> io::Result<Option<Self>> {
        let folder = earlier.and_then(Self::folder);
        let mut read = |name: &OsString, changed, log: &mut _| {
            let earlier = folder.and_then(|it| it.entries.get(name));
            Self::read(&path.join(name), (earlier, changed), log, back_up)
        };
        if let (Some(folder), Changed::Entries(names)) = (folder, changed) {
            let mut entries = folder.entries.clone();
            for (name, changed) in names {
                match read(name, changed, log)? {
                    Some(node) => entries.insert(name.clone(), node),
                    None => entries.remove(name),
                };
            }
            return Ok(Some(Self::Folder(Arc::new(Folder { mode: folder.mode, entries }))));
        }
        let metadata = match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            metadata => metadata?,
        };
        log.watch(path, &metadata);
        let mode = disk::mode_of(&metadata);
        Ok(Some(match earlier {
            Some(Self::File(version)) if version.is_at(&metadata) => Self::File(version.clone()),
            _ if metadata.is_symlink() => Self::Link(path.read_link()?),
            _ if metadata.is_file() => Self::File(Arc::new(Version {
                backup: back_up(path)?,
                mode,
                modified: metadata.modified()?,
                stamp: Mutex::new(Stamp::of(&metadata)),
            })),
            _ if metadata.is_dir() => {
                let mut entries = BTreeMap::new();
                for entry in path.read_dir()? {
                    let name = entry?.file_name();
                    entries.extend(read(&name, &Changed::All, log)?.map(|node| (name, node)));
                }
                Self::Folder(Arc::new(Folder { mode, entries }))
            }
            _ => {
                log.count_as_changed(path);
                return Ok(None);
            }
        }))
    }

    /// Makes `path` hold this node and nothing else. It holds `earlier`, but for what has changed.
    pub(super) fn establish(
        &self,
        path: &Path,
        (earlier, changed): (Option<&Self>, &Changed),
        log: &mut ChangeLog,
    ) -> io::Result<()> {
        if let (Self::Folder(folder), Some(Self::Folder(earlier)), Changed::Entries(names)) =
            (self, earlier, changed)
        {
            return folder.fill(path, Some((earlier, names)), log);
        }
        let is_in_place = path.symlink_metadata().is_ok_and(|found| match self {
            Self::Folder(_) => found.is_dir(),
            Self::File(version) => version.is_at(&found),
            Self::Link(target) => path.read_link().is_ok_and(|it| it == *target),
        });
        if !is_in_place {
            path.parent().map(disk::open_up).transpose()?;
            disk::remove(path)?;
            match self {
                Self::Folder(_) => fs::create_dir(path),
                Self::File(version) => version.write(path),
                Self::Link(target) => symlink(target, path),
            }?;
        }
        self.folder().map_or(Ok(()), |folder| folder.fill(path, None, log))?;
        log.watch(path, &path.symlink_metadata()?);
        Ok(())
    }

    fn folder(&self) -> Option<&Folder> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Folder(one), Self::Folder(other)) => Arc::ptr_eq(one, other),
            (Self::File(one), Self::File(other)) => Arc::ptr_eq(one, other),
            (Self::Link(one), Self::Link(other)) => one == other,
            _ => false,
        }
    }
}

impl Folder {
    /// `known` is what the folder held, and which entries have changed since.
    fn fill(
        &self,
        path: &Path,
        known: Option<(&Self, &BTreeMap<OsString, Changed>)>,
        log: &mut ChangeLog,
    ) -> io::Result<()> {
        let is_as_saved =
            || Ok::<_, io::Error>(disk::mode_of(&path.symlink_metadata()?) == self.mode);
        if !is_as_saved()? {
            disk::open_up(path)?;
        }
        let names: BTreeSet<OsString> = match known {
            Some((earlier, changed)) if std::ptr::eq(earlier, self) => {
                changed.keys().cloned().collect()
            }
            Some((earlier, changed)) => changed
                .keys()
                .chain(self.beyond(earlier))
                .chain(earlier.beyond(self))
                .cloned()
                .collect(),
            None => {
                let present = path.read_dir()?.map(|entry| Ok(entry?.file_name()));
                present.chain(self.entries.keys().cloned().map(Ok)).collect::<io::Result<_>>()?
            }
        };
        for name in names {
            let known = known.map_or((None, &Changed::All), |(earlier, changed)| {
                (earlier.entries.get(&name), changed.get(&name).unwrap_or(&UNCHANGED))
            });
            match self.entries.get(&name) {
                Some(node) => node.establish(&path.join(name), known, log)?,
                None => disk::open_up(path).and_then(|()| disk::remove(&path.join(name)))?,
            }
        }
        // Last of all, because a read-only folder had to be opened up to be filled.
        if !is_as_saved()? {
            disk::set_mode(path, self.mode)?;
        }
        Ok(())
    }

    /// The names of the entries that `other` does not share.
    fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a OsString> {
        let is_shared = |name, node: &SavedEntry| {
            other.entries.get(name).is_some_and(|it| it.is_shared_with(node))
        };
        self.entries
            .iter()
            .filter(move |(name, node)| !is_shared(*name, node))
            .map(|(name, _)| name)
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
