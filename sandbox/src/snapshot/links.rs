//! What the project's symbolic links lead to.

use std::collections::BTreeMap;
use std::fs::File;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{Digest, FileKind, RelPath};

use super::{Snapshot, SnapshotError};
use crate::paths;

const MOST_FILES_BEHIND_A_LINK: usize = 100_000;

/// The regular file that a path through a link leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Mirrored(RelPath),
    /// Tests read it where it is.
    Outside(Utf8PathBuf),
}

/// Where a link leads, unless that is nowhere, into the project, or to a place such as `/` or
/// `/tmp` that a test of links points at without reading it.
pub(super) fn beyond(root: &Utf8Path, link: &Utf8Path) -> Option<Utf8PathBuf> {
    let real = link.canonicalize_utf8().ok()?;
    let is_general = root.starts_with(&real)
        || real.iter().count() <= 2
        || ["/dev", "/proc", "/sys"].iter().any(|it| real.starts_with(it));
    (!is_general && !real.starts_with(root)).then_some(real)
}

/// Makes an absolute link into the project relative, or it would lead from a copy to the original.
pub(super) fn target_as_mirrored(
    root: &Utf8Path,
    link: &Utf8Path,
    target: Utf8PathBuf,
) -> Utf8PathBuf {
    let real = target.is_absolute().then(|| paths::resolve(&target).ok()).flatten();
    match (real.filter(|real| real.starts_with(root)), link.parent()) {
        (Some(real), Some(folder)) if real == folder => ".".into(),
        (Some(real), Some(folder)) => paths::relative(folder, &real),
        _ => target,
    }
}

impl Snapshot {
    /// Each path that goes through one link to a regular file.
    pub fn aliases(&self) -> Result<BTreeMap<RelPath, Target>, SnapshotError> {
        if let Some(aliases) = self.aliases.get() {
            return Ok(aliases.clone());
        }
        let mut aliases = BTreeMap::new();
        for entry in &self.files {
            let FileKind::Link(target) = &entry.kind else { continue };
            let link = self.root.join(entry.path.as_str());
            let Ok(real) = link.canonicalize_utf8() else { continue };
            let mut add = |file: &Utf8Path, target| {
                let below = file.strip_prefix(&real).ok();
                let alias = below.and_then(|it| RelPath::new(&format!("{}/{it}", entry.path)).ok());
                aliases.extend(alias.map(|alias| (alias, target)));
            };
            let mirrored = self.mirrored_below(&real);
            if !mirrored.is_empty() {
                let is_a_loop = link.starts_with(&real);
                let found = mirrored.into_iter().filter(|_| !is_a_loop);
                found.for_each(|(file, path)| add(&file, Target::Mirrored(path)));
            } else if target.starts_with('/') && beyond(&self.root, &link).is_some() {
                let too_many = SnapshotError::TooMuchBehind(link, MOST_FILES_BEHIND_A_LINK);
                let found = files_below(&real).ok_or(too_many)?;
                found.iter().for_each(|file| add(file, Target::Outside(file.clone())));
            }
        }
        Ok(self.aliases.get_or_init(|| aliases).clone())
    }

    /// A digest of the files that tests can read through a link and are not mirrored, if any.
    pub fn digest_behind_links(&self) -> Result<Option<Digest>, SnapshotError> {
        let mut listing = String::new();
        for (alias, target) in self.aliases()? {
            if let Target::Outside(file) = target {
                // What mutare cannot read, a test cannot either.
                let digest = File::open(file).and_then(Digest::of_reader).ok();
                listing += &format!("{alias}\0{:?}\0", digest.map(|it| it.to_string()));
            }
        }
        Ok((!listing.is_empty()).then(|| Digest::of_content(listing.as_bytes())))
    }

    fn mirrored_below(&self, real: &Utf8Path) -> Vec<(Utf8PathBuf, RelPath)> {
        let start = paths::relative(&self.root, real);
        let first = self.files.partition_point(|it| it.path.as_str() < start.as_str());
        let rest = self.files[first..].iter();
        let near = rest.take_while(|it| it.path.as_str().starts_with(start.as_str()));
        let regular = near.filter(|it| !matches!(it.kind, FileKind::Link(_))).map(|it| &it.path);
        let placed = regular.map(|it| (paths::normalise(&self.root.join(it.as_str())), it.clone()));
        placed.filter(|(file, _)| file.starts_with(real)).collect()
    }
}

/// `None` if there are too many. Caches change as tests run elsewhere, so they are left out.
fn files_below(top: &Utf8Path) -> Option<Vec<Utf8PathBuf>> {
    let is_content = |entry: &walkdir::DirEntry| {
        let is_a_cache = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        !is_a_cache && ![".git", "__pycache__"].iter().any(|name| entry.file_name() == *name)
    };
    let entries =
        walkdir::WalkDir::new(top).follow_links(true).into_iter().filter_entry(is_content);
    let files = entries.flatten().filter(|it| it.file_type().is_file());
    let files = files.filter_map(|it| it.into_path().try_into().ok());
    let files: Vec<_> = files.take(MOST_FILES_BEHIND_A_LINK + 1).collect();
    (files.len() <= MOST_FILES_BEHIND_A_LINK).then_some(files)
}
