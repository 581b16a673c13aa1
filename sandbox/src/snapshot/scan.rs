//! A snapshot of what is on disk.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{FileEntry, RelPath};

use super::include::Include;
use super::walk::Listing;
use super::{Snapshot, SnapshotError, entry, git, links, resolve_root};
use crate::paths;
use crate::spec::TreeSpec;

/// What to mirror besides the usual, and what not to.
#[derive(Clone, Debug, Default)]
pub struct SnapshotOptions {
    /// Absolute folders or files that the project needs, such as local dependencies.
    pub outside: Vec<Utf8PathBuf>,
    /// Globs from the root that add ignored files. `*` stops at `/`; a folder brings all it holds.
    pub include: Vec<String>,
    /// Absolute folders or files to leave out, such as the store.
    pub never: Vec<Utf8PathBuf>,
}

impl Snapshot {
    /// The files that git tracks or does not ignore.
    pub fn scan(root: &Utf8Path, options: &SnapshotOptions) -> Result<Self, SnapshotError> {
        let given_root = root;
        let root = resolve_root(given_root)?;
        let include = Include::new(&root, &options.include)?;
        let mut never: BTreeSet<_> = options.never.iter().map(|it| paths::normalise(it)).collect();
        never.extend(options.never.iter().filter_map(|path| paths::resolve(path).ok()));

        let mut found = Listing::default();
        found.walk(&root, &include, &never)?;
        // An outside folder may be an ancestor of the root, whose rules do not apply inside it.
        never.insert(root.clone());
        let mut tops = vec![root.clone()];
        let mut outside: BTreeSet<_> =
            options.outside.iter().map(|path| respell(path, given_root, &root)).collect();
        // In a copy, a relative link out of the project would lead nowhere.
        outside.extend(found.files.iter().filter_map(|link| {
            let target = link.read_link_utf8().ok().filter(|it| it.is_relative())?;
            let real = links::beyond(&root, link)?;
            let is_direct = paths::normalise(&link.parent()?.join(target)) == real;
            let is_ignored =
                || git::ask(&root, &["check-ignore", "--quiet", real.as_str()]).is_ok();
            (is_direct && !is_ignored()).then_some(real)
        }));
        for top in outside {
            if found.folders.contains(&top) || top.ancestors().any(|it| found.files.contains(it)) {
                continue;
            }
            if top.is_dir() {
                found.walk(&top, &include, &never)?;
            } else if top.symlink_metadata().is_ok() {
                found.files.insert(top.clone());
            } else {
                return Err(SnapshotError::NoSuchOutside(top));
            }
            tops.push(top);
        }

        let files = describe_all(&root, &found.files)?;
        let spec = TreeSpec::of(&root, &files, &found.folders).map_err(SnapshotError::TreeSpec)?;
        let mut ignored: Vec<_> = found.ignored.iter().filter_map(|it| name(&root, it)).collect();
        ignored.sort();
        Ok(Self { root, files, ignored, tops, spec: Arc::new(spec), aliases: OnceLock::new() })
    }
}

/// Spells `path` as the resolved root would reach it, when the root was given through a link.
fn respell(path: &Utf8Path, given_root: &Utf8Path, root: &Utf8Path) -> Utf8PathBuf {
    let path = paths::normalise(&root.join(path));
    if !given_root.is_absolute() {
        return path;
    }
    let way = paths::relative(&paths::normalise(given_root), &path);
    let respelt = paths::normalise(&root.join(way));
    if respelt.canonicalize().ok() == path.canonicalize().ok() { respelt } else { path }
}

fn describe_all(
    root: &Utf8Path,
    paths: &BTreeSet<Utf8PathBuf>,
) -> Result<Vec<FileEntry>, SnapshotError> {
    let mut files = Vec::with_capacity(paths.len());
    for absolute in paths {
        let Some(path) = name(root, absolute) else {
            tracing::warn!("{absolute:?} is not mirrored: a manifest cannot hold its name");
            continue;
        };
        let kind = entry::describe(root, absolute).map_err(SnapshotError::reading(absolute))?;
        files.extend(kind.map(|kind| FileEntry { kind, path }));
    }
    files.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(files)
}

fn name(root: &Utf8Path, absolute: &Utf8Path) -> Option<RelPath> {
    RelPath::new(paths::relative(root, absolute).as_str()).ok()
}
