//! A sandbox that has the same path on every machine, for code that is built on one and run on others.
//!
//! Compilers write paths into programs, in forms that cannot all be found and replaced. A link would
//! not do either, since Cargo and Mix resolve it.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::sync::Arc;
use std::time::Duration;

use camino::Utf8Path;
use rustix::process::geteuid;

use super::{Lock, MARKER, OWNER_ONLY, Sandbox, SandboxError};
use crate::{SandboxLocation, Snapshot, Supervisor, copy_folder, disk, host};

const PARENT: &str = "/tmp";
/// The folder of a kept sandbox in which the files wait for the next run.
const KEPT: &str = "for-bundles";
const LOOK_EVERY: Duration = Duration::from_millis(100);

impl Sandbox {
    /// Waits while another run has the place. If `location` is a kept one, it keeps the files.
    pub fn open_fixed(
        name: &str,
        location: &SandboxLocation,
        snapshot: &Snapshot,
        supervisor: &Supervisor,
    ) -> Result<Self, SandboxError> {
        let path = Utf8Path::new(PARENT).join(format!("mutare-bundle-{name}"));
        let mut lock = Lock::try_fixed(&path, snapshot)?;
        if lock.is_none() {
            tracing::info!("waiting for another run on this machine to leave {path}");
        }
        let mut lock = loop {
            match lock {
                Some(lock) => break lock,
                None if supervisor.is_interrupted() => return Err(SandboxError::Interrupted),
                None => std::thread::sleep(LOOK_EVERY),
            }
            lock = Lock::try_fixed(&path, snapshot)?;
        };
        lock.is_throwaway = true;
        let keeper = match location {
            SandboxLocation::Default => Some(Lock::first_free(snapshot)?),
            SandboxLocation::At(path) => Some(Lock::take(path, snapshot)?),
            SandboxLocation::Fresh => None,
            SandboxLocation::OpenTo(users) => {
                host::let_users_enter(&lock.path, users).map_err(SandboxError::at(&path))?;
                None
            }
        };
        // A run that was killed has left its files.
        for_each_entry(&lock.path, |entry| disk::remove(entry.as_std_path()))
            .map_err(SandboxError::at(&path))?;
        if let Some(kept) = keeper.as_ref().map(|it| it.path.join(KEPT)).filter(|it| it.is_dir()) {
            move_entries(&kept, &lock.path).map_err(SandboxError::at(&path))?;
        }
        lock.keeper = keeper.map(Box::new);
        Ok(Self(Arc::new(lock)))
    }
}

impl Lock {
    /// `None` while another run has the folder, or is removing it.
    fn try_fixed(path: &Utf8Path, snapshot: &Snapshot) -> Result<Option<Self>, SandboxError> {
        match DirBuilder::new().mode(OWNER_ONLY).create(path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                return Err(SandboxError::at(path)(error));
            }
            _ => {}
        }
        // Anyone can make a folder of this name, and could then put programs in it.
        match path.symlink_metadata() {
            Ok(it) if it.is_dir() && it.uid() == geteuid().as_raw() && it.mode() & 0o002 == 0 => {}
            Ok(_) => return Err(SandboxError::Taken(path.to_owned())),
            Err(_) => return Ok(None),
        }
        let inode = |it: io::Result<fs::Metadata>| it.ok().map(|it| it.ino());
        match Self::take(path, snapshot) {
            Err(SandboxError::InUse(_)) => Ok(None),
            Err(SandboxError::Io { source, .. }) if source.kind() == ErrorKind::NotFound => {
                Ok(None)
            }
            taken => Ok(Some(taken?)
                .filter(|it| inode(it.marker.metadata()) == inode(path.join(MARKER).metadata()))),
        }
    }

    /// The name is given up in one step, since another run may be waiting for it.
    pub(super) fn discard(&self) -> io::Result<()> {
        if let Some(kept) = self.keeper.as_ref().map(|it| it.path.join(KEPT))
            && let Err(error) =
                disk::empty_folder(&kept).and_then(|()| move_entries(&self.path, &kept))
        {
            tracing::warn!("cannot keep the build in {kept:?}: {error}");
        }
        let parent = self.path.parent().unwrap_or(&self.path);
        let aside =
            tempfile::Builder::new().prefix("mutare-").tempdir_in(parent).map(|it| it.keep());
        // On a full disk there may be no room for another name.
        match aside.and_then(|aside| fs::rename(&self.path, &aside).map(|()| aside)) {
            Ok(aside) => disk::remove(&aside),
            Err(_) => disk::remove(self.path.as_std_path()),
        }
    }
}

/// All but the marker.
fn for_each_entry(folder: &Utf8Path, act: impl Fn(&Utf8Path) -> io::Result<()>) -> io::Result<()> {
    let entries: Vec<_> = folder.read_dir_utf8()?.collect::<Result<_, _>>()?;
    entries.iter().filter(|it| it.file_name() != MARKER).try_for_each(|it| act(it.path()))
}

fn move_entries(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    for_each_entry(from, |entry| {
        let moved = to.join(entry.file_name().unwrap_or_default());
        match fs::rename(entry, &moved) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                copy_folder(entry, &moved, |_| true, |_| false)
            }
            renamed => renamed,
        }
    })
}
