//! A folder on disk that is made to match a spec, with as few writes as possible.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::Digest;

use crate::disk::{self, Stamp};
use crate::spec::{Content, SpecEntry, TreeSpec};
use crate::{MirrorError, paths};

/// More than the coarsest clock of any file system.
const SETTLED_SECONDS: i64 = 3;

#[derive(Debug)]
pub(super) struct Replica {
    pub(super) base: Utf8PathBuf,
    /// The root of the project that files are copied from.
    original: Utf8PathBuf,
    nest: Utf8PathBuf,
    /// Files that need not be read again while their stamps stay the same.
    known: HashMap<Utf8PathBuf, (Stamp, Digest)>,
}

impl Replica {
    pub(super) fn new(base: Utf8PathBuf, original: &Utf8Path, nest: &Utf8Path) -> Self {
        Self { base, original: original.into(), nest: nest.into(), known: HashMap::new() }
    }

    /// Whether the disk holds the spec and nothing else. Writes nothing.
    pub(super) fn matches(&mut self, spec: &TreeSpec) -> bool {
        spec.nodes().iter().all(|(key, node)| self.holds(key, node))
            && spec.folders().all(|key| self.extra_entries(key, spec).is_ok_and(|it| it.is_empty()))
    }

    /// Makes the disk hold the spec and nothing else.
    pub(super) fn update(&mut self, spec: &TreeSpec) -> Result<(), MirrorError> {
        for (key, node) in spec.nodes() {
            self.establish(key, node)?;
            if let SpecEntry::Folder { .. } = node {
                self.prune(key, spec).map_err(MirrorError::writing(&self.path(key)))?;
            }
        }
        self.set_folder_modes(spec, spec.nodes().keys().map(AsRef::as_ref))
    }

    /// Makes the disk match the spec at these paths, and leaves the rest alone.
    pub(super) fn update_only(
        &mut self,
        spec: &TreeSpec,
        keys: &BTreeSet<Utf8PathBuf>,
    ) -> Result<(), MirrorError> {
        // Their ancestors too, since a test may have put a link in place of one.
        let keys: BTreeSet<&Utf8Path> = keys.iter().flat_map(|key| key.ancestors()).collect();
        for &key in &keys {
            match spec.nodes().get(key) {
                Some(node) => self.establish(key, node)?,
                None => self.clear(key, spec)?,
            }
        }
        self.set_folder_modes(spec, keys.into_iter())
    }

    fn establish(&mut self, key: &Utf8Path, node: &SpecEntry) -> Result<(), MirrorError> {
        if self.holds(key, node) {
            return Ok(());
        }
        let path = self.path(key);
        let failed = || MirrorError::writing(&path);
        disk::open_up(path.parent().unwrap_or(&path).as_std_path()).map_err(failed())?;
        let made = match node {
            SpecEntry::Folder { .. } => {
                disk::make_folder(&path).and_then(|()| disk::open_up(path.as_ref()))
            }
            SpecEntry::Link(target) => {
                disk::remove(path.as_ref()).and_then(|()| symlink(target, &path))
            }
            SpecEntry::File { mode, content } => return self.write(key, *mode, content),
        };
        made.map_err(failed())
    }

    /// Always a new file: the old one may be read-only, running, or hard-linked from elsewhere.
    fn write(&self, key: &Utf8Path, mode: u32, content: &Content) -> Result<(), MirrorError> {
        let path = self.path(key);
        let failed = || MirrorError::writing(&path);
        disk::remove(path.as_std_path()).map_err(failed())?;
        let mut file = File::create_new(&path).map_err(failed())?;
        if let Some(bytes) = &content.bytes {
            file.write_all(bytes).map_err(failed())?;
        } else {
            let original = paths::normalise(&self.original.join(paths::relative(&self.nest, key)));
            let mut source =
                disk::open_regular(&original).map_err(MirrorError::reading(&original))?;
            io::copy(&mut source, &mut file).map_err(failed())?;
            if disk::digest_of(&path).map_err(failed())? != content.digest {
                return Err(MirrorError::Changed(original));
            }
        }
        disk::set_mode(&path, mode).map_err(failed())
    }

    /// Removes a path that the spec does not hold. What lay below it goes with it.
    fn clear(&self, key: &Utf8Path, spec: &TreeSpec) -> Result<(), MirrorError> {
        let parent = key.parent().unwrap_or(key);
        if !matches!(spec.nodes().get(parent), Some(SpecEntry::Folder { .. })) {
            return Ok(());
        }
        let path = self.path(key);
        let opened = disk::open_up(self.path(parent).as_std_path());
        opened.and_then(|()| disk::remove(path.as_std_path())).map_err(MirrorError::writing(&path))
    }

    fn prune(&self, folder: &Utf8Path, spec: &TreeSpec) -> io::Result<()> {
        self.extra_entries(folder, spec)?.iter().try_for_each(|extra| {
            disk::open_up(self.path(folder).as_std_path())?;
            disk::remove(extra)
        })
    }

    fn extra_entries(&self, folder: &Utf8Path, spec: &TreeSpec) -> io::Result<Vec<PathBuf>> {
        let mut extra_entries = Vec::new();
        for entry in self.path(folder).read_dir()? {
            let entry = entry?;
            let key = entry.file_name().to_str().map(|name| folder.join(name));
            if !key.is_some_and(|key| spec.nodes().contains_key(&key)) {
                extra_entries.push(entry.path());
            }
        }
        Ok(extra_entries)
    }

    /// Last of all, because a read-only folder had to be opened up to be filled.
    fn set_folder_modes<'key>(
        &self,
        spec: &TreeSpec,
        keys: impl Iterator<Item = &'key Utf8Path>,
    ) -> Result<(), MirrorError> {
        for key in keys {
            let Some(&SpecEntry::Folder { mode }) = spec.nodes().get(key) else { continue };
            let path = self.path(key);
            if path.symlink_metadata().is_ok_and(|it| it.is_dir() && disk::mode_of(&it) != mode) {
                disk::set_mode(&path, mode).map_err(MirrorError::writing(&path))?;
            }
        }
        Ok(())
    }

    pub(super) fn holds(&mut self, key: &Utf8Path, node: &SpecEntry) -> bool {
        let path = self.path(key);
        let Ok(metadata) = path.symlink_metadata() else { return false };
        match node {
            SpecEntry::Folder { mode } => metadata.is_dir() && disk::mode_of(&metadata) == *mode,
            SpecEntry::Link(target) => {
                fs::read_link(&path).is_ok_and(|it| it.as_os_str() == &**target)
            }
            SpecEntry::File { mode, content } => {
                metadata.is_file()
                    && disk::mode_of(&metadata) == *mode
                    && self.digest(path, &metadata) == Some(content.digest)
            }
        }
    }

    fn digest(&mut self, path: Utf8PathBuf, metadata: &Metadata) -> Option<Digest> {
        let stamp = Stamp::of(metadata);
        if let Some(&(_, digest)) = self.known.get(&path).filter(|(known, _)| *known == stamp) {
            return Some(digest);
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let digest = disk::digest_of(&path).ok()?;
        // A file written just now can be written again within the same tick, and keep its stamp.
        if metadata.ctime().saturating_add(SETTLED_SECONDS) < now.cast_signed() {
            self.known.insert(path, (stamp, digest));
        }
        Some(digest)
    }

    /// Joining an empty key would add a `/`, which makes the kernel follow a link.
    pub(super) fn path(&self, key: &Utf8Path) -> Utf8PathBuf {
        self.base.iter().chain(key).collect()
    }
}
