//! The folder that holds the mirror, the trees and all state that outlives a run.

mod fixed_place;

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::Exit;
use parking_lot::Mutex;
use rustix::process::geteuid;

use crate::sandbox_location::default_slot;
use crate::{SandboxLocation, Snapshot, UserId, disk, host, paths, seal};

/// Shows that a folder is mutare's to change. A run holds a lock on it.
const MARKER: &str = ".mutare-sandbox";
/// What the marker of a throwaway sandbox holds, once its run has the lock.
const THROWAWAY: &[u8] = b"throwaway\n";
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";
const OWNER_ONLY: u32 = 0o700;
const STATE: &str = "state";

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("the sandbox {sandbox:?} may not be, contain or lie inside the project's {project:?}")]
    Overlaps { sandbox: Utf8PathBuf, project: Utf8PathBuf },
    #[error("{0:?} is not a mutare sandbox: it is not empty and has no {MARKER} file")]
    Foreign(Utf8PathBuf),
    #[error("the sandbox {0:?} is not a folder")]
    NotAFolder(Utf8PathBuf),
    #[error("the sandbox {0:?} is in use by another run")]
    InUse(Utf8PathBuf),
    #[error("there is no cache folder for the sandbox: neither XDG_CACHE_HOME nor HOME names one")]
    NoCacheFolder,
    #[error(
        "{0:?} is where this project's bundles run, and it is not a folder of this user's alone"
    )]
    Taken(Utf8PathBuf),
    #[error("interrupted")]
    Interrupted,
    #[error("cannot set up {path:?} for the sandbox")]
    Io { path: Utf8PathBuf, source: io::Error },
}

impl SandboxError {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Io { .. } | Self::Taken(_) => Exit::Machine,
            Self::Interrupted => Exit::Interrupted,
            _ => Exit::Usage,
        }
    }

    fn at(path: &Utf8Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// A locked sandbox. The lock lasts until every clone, mirror and tree of it is dropped.
#[derive(Clone, Debug)]
pub struct Sandbox(Arc<Lock>);

#[derive(Debug)]
struct Lock {
    path: Utf8PathBuf,
    marker: File,
    is_throwaway: bool,
    /// The folders to seal when the lock is released.
    checked: Mutex<Vec<Utf8PathBuf>>,
    /// A kept sandbox, which holds this one's files between runs.
    keeper: Option<Box<Lock>>,
}

impl Sandbox {
    pub fn open(
        sandbox_location: &SandboxLocation,
        snapshot: &Snapshot,
    ) -> Result<Self, SandboxError> {
        let lock = match sandbox_location {
            SandboxLocation::Default => Lock::first_free(snapshot),
            SandboxLocation::At(path) => Lock::take(path, snapshot),
            SandboxLocation::Fresh => Lock::throwaway(&temporary_folder(), snapshot),
            SandboxLocation::OpenTo(users) => Lock::open_to(users, snapshot),
        };
        Ok(Self(Arc::new(lock?)))
    }

    /// Absolute, with no link in it.
    pub fn path(&self) -> &Utf8Path {
        &self.0.path
    }

    /// A folder that is kept between runs and never pruned.
    pub fn state_dir(&self, name: &str) -> Result<Utf8PathBuf, SandboxError> {
        let path = self.path().join(STATE).join(name);
        fs::create_dir_all(&path).map_err(SandboxError::at(&path))?;
        Ok(path)
    }

    /// As [`Self::state_dir`], for a build. The folders in it are removed if they have changed
    /// since a run left them.
    pub fn checked_state_dir(&self, name: &str) -> Result<Utf8PathBuf, SandboxError> {
        let path = self.state_dir(name)?;
        seal::check(&path).map_err(SandboxError::at(&path))?;
        self.0.checked.lock().push(path.clone());
        Ok(path)
    }
}

impl Lock {
    fn first_free(snapshot: &Snapshot) -> Result<Self, SandboxError> {
        let mut slot = 1;
        loop {
            let path = default_slot(snapshot.root(), slot).ok_or(SandboxError::NoCacheFolder)?;
            match Self::take(&path, snapshot) {
                // A cleaner of caches may have removed the marker.
                Err(SandboxError::InUse(_) | SandboxError::Foreign(_)) => slot += 1,
                result => return result,
            }
        }
    }

    fn open_to(users: &BTreeSet<UserId>, snapshot: &Snapshot) -> Result<Self, SandboxError> {
        let anyone_enters = |it: &Utf8Path| it.metadata().is_ok_and(|it| it.mode() & 1 == 1);
        let usual = Some(temporary_folder()).filter(|it| it.ancestors().all(anyone_enters));
        let lock = Self::throwaway(&usual.unwrap_or("/tmp".into()), snapshot)?;
        host::let_users_enter(&lock.path, users).map_err(SandboxError::at(&lock.path))?;
        Ok(lock)
    }

    fn throwaway(parent: &Utf8Path, snapshot: &Snapshot) -> Result<Self, SandboxError> {
        // Refuse before anything is made, in case the temporary folder is inside the project.
        locate(&parent.join("mutare-fresh"), snapshot)?;
        Self::remove_abandoned(parent);
        let folder = (tempfile::Builder::new().prefix("mutare-"))
            .permissions(Permissions::from_mode(OWNER_ONLY))
            .tempdir_in(parent)
            .map_err(SandboxError::at(parent))?;
        let mut lock = Self::take(folder.path().to_string_lossy().as_ref().into(), snapshot)?;
        lock.is_throwaway = true;
        lock.marker.write_all(THROWAWAY).map_err(SandboxError::at(&lock.path))?;
        let _ = folder.keep();
        Ok(lock)
    }

    /// Removes the throwaway sandboxes of this user's runs that were killed.
    fn remove_abandoned(parent: &Utf8Path) {
        let entries = parent.read_dir_utf8().into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_name().starts_with("mutare-")) {
            let is_ours = |it: fs::Metadata| it.is_dir() && it.uid() == geteuid().as_raw();
            let marker = entry.path().join(MARKER);
            if entry.metadata().is_ok_and(is_ours)
                && fs::read(&marker).is_ok_and(|it| it == THROWAWAY)
                && let Ok(marker) = File::open(marker)
                && marker.try_lock().is_ok()
            {
                let _ = disk::remove(entry.path().as_std_path());
            }
        }
    }

    fn take(path: &Utf8Path, snapshot: &Snapshot) -> Result<Self, SandboxError> {
        let path = locate(path, snapshot)?;
        if path.exists() && !path.is_dir() {
            return Err(SandboxError::NotAFolder(path));
        }
        let created = DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(&path);
        let mut entries =
            created.and_then(|()| path.read_dir()).map_err(SandboxError::at(&path))?;
        // A run that races us makes the marker before anything else, so look for it second.
        let marker = path.join(MARKER);
        if entries.next().is_some() && !marker.symlink_metadata().is_ok_and(|it| it.is_file()) {
            return Err(SandboxError::Foreign(path));
        }
        let opened = File::options().create(true).append(true).open(&marker);
        let marker = opened.map_err(SandboxError::at(&marker))?;
        match marker.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(SandboxError::InUse(path)),
            Err(TryLockError::Error(source)) => return Err(SandboxError::Io { path, source }),
        }
        fs::write(path.join("CACHEDIR.TAG"), CACHE_TAG).map_err(SandboxError::at(&path))?;
        Ok(Self { path, marker, is_throwaway: false, checked: Mutex::default(), keeper: None })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !self.is_throwaway || self.keeper.is_some() {
            // Without its seal, a folder is built anew.
            self.checked.get_mut().iter().for_each(|folder| _ = seal::close(folder));
        }
        if self.is_throwaway
            && let Err(error) = self.discard()
        {
            tracing::warn!("cannot remove the sandbox {:?}: {error}", self.path);
        }
        // Closing is not enough while a starting child holds a copy of the descriptor.
        let _ = self.marker.unlock();
    }
}

fn temporary_folder() -> Utf8PathBuf {
    std::env::temp_dir().to_string_lossy().as_ref().into()
}

/// Resolves `path`, and refuses it if it overlaps anything that is mirrored.
fn locate(path: &Utf8Path, snapshot: &Snapshot) -> Result<Utf8PathBuf, SandboxError> {
    let sandbox = paths::resolve(path).map_err(SandboxError::at(path))?;
    for top in &snapshot.tops {
        let project = paths::resolve(top).map_err(SandboxError::at(top))?;
        if sandbox.starts_with(&project) || project.starts_with(&sandbox) {
            return Err(SandboxError::Overlaps { sandbox, project });
        }
    }
    Ok(sandbox)
}
