//! Earlier states of a tree, for tools that build in place and trust modification times.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::RelPath;

use super::Mirror;
use super::change_log::ChangeLog;
use super::checkpoint::{Backup, Checkpoint, SavedEntry};
use crate::spec::{SpecEntry, TreeSpec};
use crate::{MirrorError, disk, paths};

/// Takes a tree back to any earlier moment, with what a build had written by then.
#[derive(Debug)]
pub struct Checkpoints {
    /// Checkpoints refer to the mirror's files, and holding it keeps the sandbox locked.
    mirror: Mirror,
    spec: TreeSpec,
    base: Utf8PathBuf,
    root: Utf8PathBuf,
    stash: Utf8PathBuf,
    stashed: u64,
    /// The checkpoint that was last taken or returned to.
    latest: Checkpoint,
    /// How the tree differs from `latest`.
    log: ChangeLog,
}

impl Checkpoints {
    /// `root` is that of a tree with no overlay, in which `modified` then dates each file. `stash`
    /// is a folder for the backups, and is emptied.
    pub fn start(
        mirror: &Mirror,
        root: &Utf8Path,
        stash: Utf8PathBuf,
        modified: impl Fn(&Utf8Path) -> SystemTime,
    ) -> Result<Self, MirrorError> {
        let root = root.to_owned();
        let spec = mirror.spec();
        let base = root.ancestors().nth(spec.nest().iter().count()).unwrap_or(&root).to_owned();
        disk::empty_folder(&stash).map_err(MirrorError::writing(&stash))?;
        let mut log = ChangeLog::start(base.as_std_path());
        let latest = mirror.open_log().overlooking(&base, &spec, || {
            let files = spec.nodes().iter().filter(|(_, it)| matches!(it, SpecEntry::File { .. }));
            for (key, _) in files {
                let (path, time) = (base.join(key), modified(&paths::relative(spec.nest(), key)));
                let dated = File::open(&path).and_then(|file| file.set_modified(time));
                dated.map_err(MirrorError::writing(&path))?;
            }
            read(&base, None, &mut log, |path| {
                let key = path.strip_prefix(&base).map_err(io::Error::other)?;
                Ok(Backup::Mirrored(mirror.base().as_std_path().join(key)))
            })
        })?;
        Ok(Self { mirror: mirror.clone(), spec, base, root, stash, stashed: 0, latest, log })
    }

    /// Copies the files that have changed since the latest checkpoint.
    pub fn checkpoint(&mut self) -> Result<Checkpoint, MirrorError> {
        let Self { base, stash, stashed, latest, log, .. } = self;
        *latest = read(base, Some(latest), log, |path| {
            *stashed += 1;
            let backup = stash.as_std_path().join(stashed.to_string());
            fs::copy(path, &backup)?;
            Ok(Backup::Stashed(backup))
        })?;
        Ok(latest.clone())
    }

    pub fn return_to(&mut self, checkpoint: &Checkpoint) -> Result<(), MirrorError> {
        let Self { mirror, spec, base, latest, log, .. } = self;
        let (earlier, changed) = (std::mem::replace(latest, checkpoint.clone()), log.take());
        let establish =
            || checkpoint.0.establish(base.as_std_path(), (Some(&earlier.0), &changed), log);
        mirror.open_log().unseen(base, establish).map_err(MirrorError::writing(base))?;
        let folders = std::mem::take(&mut log.folders);
        let keys = folders.iter().filter_map(|it| Utf8Path::from_path(it));
        mirror.open_log().watch(
            base,
            keys.filter(|key| matches!(spec.nodes().get(*key), Some(SpecEntry::Folder { .. }))),
        );
        Ok(())
    }

    /// Gives a mirrored file this content, or with `None` the mirror's, and keeps its mode.
    pub fn rewrite(
        &mut self,
        file: &RelPath,
        content: Option<&[u8]>,
        modified: SystemTime,
    ) -> Result<(), MirrorError> {
        let original = content.is_none().then(|| self.mirror.read(file)).transpose()?;
        let path = paths::normalise(&self.root.join(file.as_str()));
        let folder = path.parent().unwrap_or(&path);
        // A build may have put a link in place of a folder.
        if folder.canonicalize_utf8().map_err(MirrorError::reading(folder))? != folder {
            return Err(MirrorError::Outside(path));
        }
        let rewrite = || {
            let mode = disk::mode_of(&self.mirror.root().join(file.as_str()).metadata()?);
            disk::open_up(folder.as_std_path())?;
            disk::remove(path.as_std_path())?;
            let mut written = File::create_new(&path)?;
            written.write_all(content.or(original.as_deref()).unwrap_or_default())?;
            written.set_modified(modified)?;
            disk::set_mode(&path, mode)
        };
        rewrite().map_err(MirrorError::writing(&path))
    }
}

fn read(
    base: &Utf8Path,
    earlier: Option<&Checkpoint>,
    log: &mut ChangeLog,
    mut back_up: impl FnMut(&Path) -> io::Result<Backup>,
) -> Result<Checkpoint, MirrorError> {
    let (earlier, changed) = (earlier.map(|checkpoint| &checkpoint.0), log.take());
    let node = SavedEntry::read(base.as_std_path(), (earlier, &changed), log, &mut back_up);
    let node = node.and_then(|node| node.ok_or_else(|| io::ErrorKind::NotADirectory.into()));
    node.map(Checkpoint).map_err(MirrorError::reading(base))
}
