//! `--since` and `--in-diff`, resolved to the lines that they add or change.

mod git;
mod locate;
mod patch;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Snapshot, normalise_path};
use mutare_schema::{ChangedLines, FileKind, RelPath};

use self::patch::Changed;

const MAX_BYTES: u64 = 256 << 20;
const FETCH: &str = "fetch it first, and name a remote's branch as in `origin/main`";
const DEEPEN: &str = "the clone is shallow; check out with `fetch-depth: 0`, or fetch the other \
                      branch and run `git fetch --unshallow`";

#[derive(Debug, thiserror::Error)]
pub(crate) enum DiffError {
    #[error("cannot read {what}")]
    Unreadable { what: String, source: io::Error },
    #[error("the diff is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the diff cannot be read: {0}")]
    Malformed(String),
    #[error(
        "the diff does not match the checkout: {0}\nhint: its new side must be the files as they \
         are now; `--since REF` works the lines out by itself"
    )]
    Mismatch(String),
    #[error("`--since` needs git, which failed: {0}")]
    Git(String),
    #[error("git knows no commit `{name}`\nhint: {}", if *.is_shallow { DEEPEN } else { FETCH })]
    UnknownCommit { name: String, is_shallow: bool },
    #[error("git cannot tell where HEAD left `{0}`\nhint: {DEEPEN}")]
    Shallow(String),
    #[error("`{0}` and HEAD have no history in common")]
    Unrelated(String),
    #[error("the git repository {0} ignores the whole project, and so cannot tell what changed")]
    Ignored(Utf8PathBuf),
}

/// By absolute path.
type Changes = Vec<(Utf8PathBuf, Changed)>;

pub(crate) fn since(reference: &str, snapshot: &Snapshot) -> Result<ChangedLines, DiffError> {
    within(snapshot, git::changes_since(reference, snapshot)?)
}

pub(crate) fn in_patch(patch: &[u8], snapshot: &Snapshot) -> Result<ChangedLines, DiffError> {
    within(snapshot, locate::files(patch::parse(patch)?, snapshot.root())?)
}

pub(crate) fn read(file: &Utf8Path) -> Result<Vec<u8>, DiffError> {
    let mut bytes = Vec::new();
    let read = match file.as_str() {
        "-" => io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes),
        _ => File::open(file).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)),
    };
    match read
        .map_err(|source| DiffError::Unreadable { what: format!("the diff {file}"), source })?
    {
        length if length as u64 > MAX_BYTES => Err(DiffError::TooLarge),
        0 => {
            tracing::warn!("the diff is empty; check that the command which made it did not fail");
            Ok(bytes)
        }
        _ => Ok(bytes),
    }
}

/// Files that are no part of the artifact stay out of the run's identity.
fn within(snapshot: &Snapshot, changes: Changes) -> Result<ChangedLines, DiffError> {
    let (files, mut lines) = (snapshot.files(), BTreeMap::<RelPath, BTreeSet<u32>>::new());
    // A repository inside this one is shown as one folder, so any of its lines may be new.
    let by_file =
        |(place, changed): (Utf8PathBuf, Changed)| match place.is_dir() && !place.is_symlink() {
            true => {
                let places =
                    files.iter().map(|it| normalise_path(&snapshot.root().join(it.path.as_str())));
                places.filter(|it| it.starts_with(&place)).map(|it| (it, Changed::Whole)).collect()
            }
            false => vec![(place, changed)],
        };
    for (place, changed) in changes.into_iter().flat_map(by_file) {
        let relative = pathdiff::diff_utf8_paths(&place, snapshot.root());
        let entry = relative.and_then(|path| {
            Some(&files[files.binary_search_by_key(&path.as_str(), |it| it.path.as_str()).ok()?])
        });
        let Some(entry) = entry.filter(|it| !matches!(it.kind, FileKind::Link(_))) else {
            continue;
        };
        let of_file = lines.entry(entry.path.clone()).or_default();
        match changed {
            Changed::Lines(shown) => {
                of_file.extend(shown.iter().filter(|line| line.is_added).map(|line| line.number))
            }
            Changed::Whole => {
                let unreadable = |source| DiffError::Unreadable { what: place.to_string(), source };
                let content = std::fs::read(&place).map_err(unreadable)?;
                of_file.extend(1..=patch::lines(&content).count() as u32);
            }
        }
    }
    Ok(ChangedLines::new(lines))
}
