//! The walk that decides which paths are mirrored. It follows no link and opens no special file.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs::FileType;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::Gitignore;

use super::include::Include;
use super::{SnapshotError, git, ignore_rules};
use crate::paths;

/// Where reports go unless the user says otherwise. No folder of this name is mirrored.
pub const DEFAULT_OUT: &str = "mutare.out";

/// The absolute paths that walks have found.
#[derive(Default)]
pub(super) struct Listing {
    pub(super) files: BTreeSet<Utf8PathBuf>,
    pub(super) folders: BTreeSet<Utf8PathBuf>,
    pub(super) ignored: Vec<Utf8PathBuf>,
}

/// What the rules say of a path. All but `Plain` pass down to everything below it.
#[derive(Clone, Copy, PartialEq)]
enum IgnoreState {
    Plain,
    Ignored,
    Included,
}

struct Walk<'a> {
    top: &'a Utf8Path,
    include: &'a Include,
    never: &'a BTreeSet<Utf8PathBuf>,
    listing: &'a mut Listing,
    /// The rules from around the top, and then those of each folder down to the current one.
    rules: Vec<Gitignore>,
    /// Git is asked only once something is ignored.
    tracked: OnceCell<BTreeSet<Utf8PathBuf>>,
}

impl Listing {
    /// Adds `top` and what lies below it.
    pub(super) fn walk(
        &mut self,
        top: &Utf8Path,
        include: &Include,
        never: &BTreeSet<Utf8PathBuf>,
    ) -> Result<(), SnapshotError> {
        let rules = ignore_rules::around(top)?;
        let mut walk = Walk { top, include, never, listing: self, rules, tracked: OnceCell::new() };
        // A repository that ignores the whole project, as a home folder's may, has no say in it.
        let mut way = top.ancestors().take_while(|it| !it.join(".git").exists());
        if way.any(|it| walk.is_ignored(it, true)) && !walk.is_tracked(top) {
            walk.rules.clear();
        }
        walk.enter(top, IgnoreState::Plain)
    }
}

impl Walk<'_> {
    fn enter(&mut self, folder: &Utf8Path, state: IgnoreState) -> Result<(), SnapshotError> {
        if state != IgnoreState::Ignored {
            self.listing.folders.insert(folder.to_owned());
        }
        let entries =
            list(folder, &mut self.listing.ignored).map_err(SnapshotError::reading(folder))?;
        self.rules.push(ignore_rules::of_folder(folder)?);
        for (path, kind) in entries {
            if self.is_barred(&path, kind) {
                continue;
            }
            match self.state_of(&path, kind, state) {
                IgnoreState::Ignored if kind.is_dir() => self.enter_ignored(path)?,
                state if kind.is_dir() => self.enter(&path, state)?,
                IgnoreState::Ignored if !self.is_tracked(&path) => self.listing.ignored.push(path),
                _ => drop(self.listing.files.insert(path)),
            }
        }
        self.rules.pop();
        Ok(())
    }

    fn enter_ignored(&mut self, folder: Utf8PathBuf) -> Result<(), SnapshotError> {
        let kept = |listing: &Listing| listing.files.len() + listing.folders.len();
        let (kept_before, ignored_before) = (kept(self.listing), self.listing.ignored.len());
        if self.is_tracked(&folder) || self.include.may_match_within(&folder) {
            self.enter(&folder, IgnoreState::Ignored)?;
        }
        if kept(self.listing) == kept_before {
            self.listing.ignored.truncate(ignored_before);
            self.listing.ignored.push(folder);
        }
        Ok(())
    }

    fn is_barred(&self, path: &Utf8Path, kind: FileType) -> bool {
        let name = path.file_name();
        if name == Some(".git") || self.never.contains(path) {
            true
        } else if kind.is_dir() {
            name == Some(DEFAULT_OUT) || path.join("CACHEDIR.TAG").exists()
        } else {
            !kind.is_file() && !kind.is_symlink()
        }
    }

    fn state_of(&self, path: &Utf8Path, kind: FileType, parent: IgnoreState) -> IgnoreState {
        if self.include.matches(path) {
            return IgnoreState::Included;
        }
        if parent != IgnoreState::Plain {
            return parent;
        }
        if self.is_ignored(path, kind.is_dir()) { IgnoreState::Ignored } else { IgnoreState::Plain }
    }

    fn is_ignored(&self, path: &Utf8Path, is_dir: bool) -> bool {
        let rules =
            self.rules.iter().rev().filter(|it| path != it.path() && path.starts_with(it.path()));
        let mut matches = rules.map(|rules| rules.matched(path, is_dir));
        matches.find(|found| !found.is_none()).is_some_and(|it| it.is_ignore())
    }

    fn is_tracked(&self, path: &Utf8Path) -> bool {
        paths::any_within(self.tracked.get_or_init(|| git::tracked_files(self.top)), path)
    }
}

/// A name that no manifest can hold goes to `left_out`, with U+FFFD for what is not UTF-8.
fn list(
    folder: &Utf8Path,
    left_out: &mut Vec<Utf8PathBuf>,
) -> io::Result<Vec<(Utf8PathBuf, FileType)>> {
    let mut entries = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        match Utf8PathBuf::from_path_buf(entry.path()) {
            Ok(path) => entries.push((path, entry.file_type()?)),
            Err(path) => {
                tracing::warn!("{path:?} is not mirrored: its name is not UTF-8");
                left_out.push(path.to_string_lossy().as_ref().into());
            }
        }
    }
    Ok(entries)
}
