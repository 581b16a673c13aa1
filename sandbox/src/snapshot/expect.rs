//! A snapshot of what a manifest lists.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::{FileEntry, FileKind};

use super::include::Include;
use super::walk::Listing;
use super::{Difference, Snapshot, SnapshotError, entry, resolve_root};
use crate::paths;
use crate::spec::TreeSpec;

impl Snapshot {
    /// Exactly these files, each checked against the checkout. Other files do not matter.
    pub fn expect(root: &Utf8Path, files: &[FileEntry]) -> Result<Self, SnapshotError> {
        let root = resolve_root(root)?;
        let mut files = files.to_vec();
        files.sort_by(|left, right| left.path.cmp(&right.path));

        let mut differences = Vec::new();
        let mut tops = BTreeSet::from([root.clone()]);
        for file in &files {
            let path = paths::normalise(&root.join(file.path.as_str()));
            let difference = compare(&root, &path, &file.kind)?;
            differences.extend(difference.map(|how| (file.path.clone(), how)));
            // The first step that leaves the way down to the root.
            tops.extend(path.ancestors().filter(|it| !root.starts_with(it)).last().map(Into::into));
        }
        if !differences.is_empty() {
            return Err(SnapshotError::Mismatch(differences));
        }
        let tops = tops.into_iter().filter(|top| *top == root || !top.starts_with(&root)).collect();
        let spec = TreeSpec::of(&root, &files, &empty_folders(&root));
        let spec = spec.map_err(SnapshotError::TreeSpec)?.into();
        Ok(Self { root, files, ignored: Vec::new(), tops, spec, aliases: OnceLock::new() })
    }
}

fn compare(
    root: &Utf8Path,
    path: &Utf8Path,
    expected: &FileKind,
) -> Result<Option<Difference>, SnapshotError> {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    use FileKind::{Executable, Link, Plain};

    let actual = match entry::describe(root, path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename) => {
            return Ok(Some(Difference::Missing));
        }
        result => result.map_err(SnapshotError::reading(path))?,
    };
    Ok(Some(match (expected, &actual) {
        (expected, Some(actual)) if expected == actual => return Ok(None),
        (Link(_), Some(Link(_))) => Difference::LinkTarget,
        (Link(_), _) => Difference::NotALink,
        (_, None | Some(Link(_))) => Difference::NotAFile,
        (Plain(ours), Some(Executable(theirs))) if ours == theirs => Difference::Executable,
        (Executable(ours), Some(Plain(theirs))) if ours == theirs => Difference::NotExecutable,
        _ => Difference::Content,
    }))
}

/// A manifest cannot list an empty folder, yet a test may need one, so the checkout's are kept.
fn empty_folders(root: &Utf8Path) -> BTreeSet<Utf8PathBuf> {
    let mut found = Listing::default();
    // Every listed file was read, so whatever the walk cannot read does not matter.
    let _ = found.walk(root, &Include::default(), &BTreeSet::new());
    found.folders.retain(|folder| !paths::any_within(&found.files, folder));
    found.folders
}
