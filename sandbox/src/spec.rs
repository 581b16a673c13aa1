//! What a copy of the project should hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{Digest, FileEntry, FileKind};

use crate::{MirrorError, disk, paths};

const NEW_FILE: u32 = 0o644;
const NEW_FOLDER: u32 = 0o755;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SpecEntry {
    Folder { mode: u32 },
    File { mode: u32, content: Content },
    Link(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Content {
    pub(crate) digest: Digest,
    /// `None` when the bytes are to be copied from the same path in the original.
    pub(crate) bytes: Option<Arc<[u8]>>,
}

impl Content {
    pub(crate) fn of(bytes: Vec<u8>) -> Self {
        Self { digest: Digest::of_content(&bytes), bytes: Some(bytes.into()) }
    }
}

/// Paths start at a base: the folder that holds the root and all that `../` entries reach. None
/// climbs out of it, and every ancestor of one is a [`SpecEntry::Folder`], so no write follows a link.
#[derive(Clone, Debug)]
pub(crate) struct TreeSpec {
    /// The way from the base down to the project's root.
    nest: Utf8PathBuf,
    /// In this order, a folder is followed by all that it holds.
    nodes: BTreeMap<Utf8PathBuf, SpecEntry>,
}

impl TreeSpec {
    /// `root` and `folders` are absolute. Modes are read from the disk.
    pub(crate) fn of(
        root: &Utf8Path,
        files: &[FileEntry],
        folders: &BTreeSet<Utf8PathBuf>,
    ) -> Result<Self, MirrorError> {
        let folders: Vec<_> = folders.iter().map(|folder| paths::relative(root, folder)).collect();
        let file_paths = files.iter().map(|file| Utf8Path::new(file.path.as_str()));
        let climb = file_paths.chain(folders.iter().map(AsRef::as_ref)).map(paths::climb).max();
        // At least the root's own name, so that what a test writes to `..` stays within its copy.
        let base = root.ancestors().take(climb.unwrap_or(0).max(1) + 1).last().unwrap_or(root);
        let mut spec = Self { nest: paths::relative(base, root), nodes: BTreeMap::new() };

        let mode_at = |key: &Utf8Path| base.join(key).metadata().map(|it| disk::mode_of(&it));
        spec.add_folder(&spec.nest.clone(), root)?;
        for folder in &folders {
            spec.add_folder(&spec.key(folder)?, folder)?;
        }
        for file in files {
            let path = Utf8Path::new(file.path.as_str());
            let key = spec.key(path)?;
            let node = match &file.kind {
                FileKind::Link(target) => SpecEntry::Link(target.clone()),
                FileKind::Plain(digest) | FileKind::Executable(digest) => SpecEntry::File {
                    mode: mode_at(&key).map_or(NEW_FILE, |mode| mode | 0o400),
                    content: Content { digest: *digest, bytes: None },
                },
            };
            spec.add_folder(key.parent().unwrap_or(&key), path)?;
            if spec.nodes.insert(key, node).is_some() {
                return Err(MirrorError::Clash(path.to_owned()));
            }
        }
        // The way down to the root stays writable: build tools put their lock files there.
        for (key, node) in spec.nodes.iter_mut().filter(|(key, _)| !spec.nest.starts_with(key)) {
            if let SpecEntry::Folder { mode } = node {
                *mode = mode_at(key).map_or(NEW_FOLDER, |mode| mode | 0o500);
            }
        }
        Ok(spec)
    }

    pub(crate) fn empty() -> Self {
        Self { nest: Utf8PathBuf::new(), nodes: BTreeMap::new() }
    }

    pub(crate) fn nest(&self) -> &Utf8Path {
        &self.nest
    }

    pub(crate) fn nodes(&self) -> &BTreeMap<Utf8PathBuf, SpecEntry> {
        &self.nodes
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let folders =
            self.nodes.iter().filter(|(_, node)| matches!(node, SpecEntry::Folder { .. }));
        folders.map(|(key, _)| key)
    }

    /// Adds or replaces the file at `path` from the root. A replaced file keeps its mode. Returns
    /// its path from the base.
    pub(crate) fn put(
        &mut self,
        path: &Utf8Path,
        new: Content,
    ) -> Result<Utf8PathBuf, MirrorError> {
        let key = self.key(path)?;
        let mode = match self.nodes.get(&key) {
            Some(SpecEntry::Folder { .. }) => return Err(MirrorError::Clash(path.to_owned())),
            Some(SpecEntry::File { mode, .. }) => *mode,
            Some(SpecEntry::Link(_)) | None => NEW_FILE,
        };
        self.add_folder(key.parent().unwrap_or(&key), path)?;
        self.nodes.insert(key.clone(), SpecEntry::File { mode, content: new });
        Ok(key)
    }

    /// Adds a link at `path` from the root, unless something is there or in the way.
    pub(crate) fn offer_link(&mut self, path: &Utf8Path, target: &Utf8Path) {
        if let Some(key) = self.key(path).ok().filter(|key| !self.nodes.contains_key(key)) {
            self.offer(&key, SpecEntry::Link(target.to_string()));
        }
    }

    /// Adds or replaces what is at `key`, unless a file or a link is in the way.
    pub(crate) fn offer(&mut self, key: &Utf8Path, node: SpecEntry) {
        if self.add_folder(key.parent().unwrap_or(key), key).is_ok() {
            self.nodes.insert(key.to_owned(), node);
        }
    }

    /// Moves the base up until it is at least `climb` folders above `root`.
    pub(crate) fn rise(&mut self, root: &Utf8Path, climb: usize) {
        let depth = self.nest.iter().count();
        for name in root.ancestors().take(climb).skip(depth).filter_map(Utf8Path::file_name) {
            let lowered = |key: &Utf8Path| std::iter::once(name).chain(key).collect();
            let nodes = std::mem::take(&mut self.nodes).into_iter();
            self.nodes = nodes.map(|(key, node)| (lowered(&key), node)).collect();
            self.nodes.insert(Utf8PathBuf::new(), SpecEntry::Folder { mode: NEW_FOLDER });
            self.nest = lowered(&self.nest);
        }
    }

    /// The same files below another way down to the root. What would climb out of that is left out.
    pub(crate) fn nested_in(&self, nest: &Utf8Path) -> Self {
        let folder = |key: &Utf8Path| (key.to_owned(), SpecEntry::Folder { mode: NEW_FOLDER });
        let mut spec =
            Self { nest: nest.to_owned(), nodes: nest.ancestors().map(folder).collect() };
        for (old, node) in self.nodes.iter().filter(|(key, _)| !self.nest.starts_with(key)) {
            if let Ok(key) = spec.key(&paths::relative(&self.nest, old)) {
                spec.offer(&key, node.clone());
            }
        }
        spec
    }

    /// The paths at which the two specs differ.
    pub(crate) fn differences(&self, other: &Self) -> BTreeSet<Utf8PathBuf> {
        let changed = self.nodes.iter().filter(|&(key, node)| other.nodes.get(key) != Some(node));
        let added = other.nodes.keys().filter(|key| !self.nodes.contains_key(*key));
        changed.map(|(key, _)| key).chain(added).cloned().collect()
    }

    /// Turns a path from the root into a path from the base.
    fn key(&self, path: &Utf8Path) -> Result<Utf8PathBuf, MirrorError> {
        let mut key = self.nest.clone();
        for name in path {
            match name {
                ".." if key.pop() => {}
                ".." | "." | "/" => return Err(MirrorError::Outside(path.to_owned())),
                name => key.push(name),
            }
        }
        Ok(key)
    }

    /// Adds the folder `key` and its ancestors, for the sake of `path`.
    fn add_folder(&mut self, key: &Utf8Path, path: &Utf8Path) -> Result<(), MirrorError> {
        for folder in key.ancestors() {
            match self.nodes.get(folder) {
                Some(SpecEntry::Folder { .. }) => break,
                Some(_) => {
                    let blocker = paths::relative(&self.nest, folder);
                    return Err(MirrorError::Blocked { path: path.to_owned(), blocker });
                }
                None => {
                    self.nodes.insert(folder.to_owned(), SpecEntry::Folder { mode: NEW_FOLDER })
                }
            };
        }
        Ok(())
    }
}
