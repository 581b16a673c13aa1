//! What the work tree has changed since it left another line of history.

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Snapshot, ask_git_with_index};
use tempfile::TempDir;

use super::locate::PathStyle;
use super::patch::{self, Changed};
use super::{Changes, DiffError};

/// Plumbing, which the user's settings for `git diff` do not reach.
const DIFF: &[&str] = &[
    "diff-index",
    "--patch",
    "--unified=0",
    "--text",
    "--find-renames",
    "--ignore-submodules=all",
    "--no-color",
];
/// The tag of a file that git is told not to look at is `S`, or in lower case.
const LIST: &[&str] =
    &["ls-files", "-z", "-v", "--full-name", "--cached", "--others", "--exclude-standard"];

const FILES_A_COMMAND: usize = 200;

pub(super) fn changes_since(reference: &str, snapshot: &Snapshot) -> Result<Changes, DiffError> {
    let git = Git(snapshot.root());
    let top = Utf8PathBuf::from(git.line(&["rev-parse", "--show-toplevel"])?);
    let base = git.merge_base(reference)?;
    let reaches_out = snapshot.files().iter().any(|file| file.path.as_str().starts_with("../"));
    let extent = if reaches_out { ":/" } else { "." };
    if git.run(&[LIST, &["--", extent]].concat())?.is_empty() {
        return Err(DiffError::Ignored(top));
    }
    changes_in(&git, &top, &base, extent)
}

/// The changes in the work tree `top`. Submodules are asked one by one, since git would ask
/// them through the user's settings for `git diff`.
fn changes_in(git: &Git, top: &Utf8Path, base: &str, extent: &str) -> Result<Changes, DiffError> {
    let listing = git.run(&[LIST, &["--", extent]].concat())?;
    let entries = listing
        .split(|&byte| byte == 0)
        .filter_map(|entry| str::from_utf8(entry).ok()?.split_once(' '));
    let entries: Vec<_> = entries.collect();
    let is_unwatched = |tag: &str| tag == "S" || tag.starts_with(char::is_lowercase);
    let unwatched =
        entries.iter().filter(|(tag, name)| is_unwatched(tag) && top.join(name).is_file());
    let index = Git(top).index_watching(&Vec::from_iter(unwatched.map(|(_, name)| *name)))?;
    let index = index.as_ref().map(|folder| folder.path().join("index"));
    let diff = ask_git_with_index(git.0, &[DIFF, &[base, "--", extent]].concat(), index.as_deref());
    let mut changes = PathStyle { base: top, has_prefix: true }
        .all(patch::parse(&diff.map_err(DiffError::Git)?)?);
    for (tag, name) in entries {
        let place = top.join(name);
        if tag == "?" {
            changes.push((place, Changed::Whole));
        } else if place.join(".git").exists() && !place.is_symlink() {
            let then = Git(top).line(&["rev-parse", "--verify", &format!("{base}:{name}")]);
            let is_fetched = |then: &String| {
                Git(&place).run(&["cat-file", "-e", &format!("{then}^{{commit}}")]).is_ok()
            };
            match then.ok().filter(is_fetched) {
                Some(then) => changes.extend(changes_in(&Git(&place), &place, &then, ".")?),
                None => changes.push((place, Changed::Whole)),
            }
        }
    }
    Ok(changes)
}

struct Git<'a>(&'a Utf8Path);

impl Git<'_> {
    fn merge_base(&self, reference: &str) -> Result<String, DiffError> {
        let is_shallow = self.line(&["rev-parse", "--is-shallow-repository"])? == "true";
        let commit = |name: &str| {
            self.line(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
                .map_err(|_| DiffError::UnknownCommit { name: name.to_owned(), is_shallow })
        };
        let shallow = || DiffError::Shallow(reference.to_owned());
        let (theirs, head) = (commit(reference)?, commit("HEAD")?);
        let base = self.line(&["merge-base", &theirs, &head]).map_err(|_| match is_shallow {
            true => shallow(),
            false => DiffError::Unrelated(reference.to_owned()),
        })?;
        // History that is cut off on the way to this base may hide a later one.
        if is_shallow && base != theirs && base != head {
            let cut = self.line(&["rev-list", "--max-parents=0", &format!("{theirs}...{head}")])?;
            if !cut.is_empty() {
                return Err(shallow());
            }
        }
        Ok(base)
    }

    /// A folder with a copy of the index, in which git looks at these files after all.
    fn index_watching(&self, files: &[&str]) -> Result<Option<TempDir>, DiffError> {
        if files.is_empty() {
            return Ok(None);
        }
        let original = self.0.join(self.line(&["rev-parse", "--git-path", "index"])?);
        let unreadable = |source| DiffError::Unreadable { what: original.to_string(), source };
        let folder = tempfile::tempdir().map_err(unreadable)?;
        let copy = folder.path().join("index");
        std::fs::copy(&original, &copy).map_err(unreadable)?;
        for files in files.chunks(FILES_A_COMMAND) {
            for change in ["--no-assume-unchanged", "--no-skip-worktree"] {
                let update = ["-c", "core.splitIndex=false", "update-index", change, "--"];
                ask_git_with_index(self.0, &[&update, files].concat(), Some(&copy))
                    .map_err(DiffError::Git)?;
            }
        }
        Ok(Some(folder))
    }

    fn line(&self, arguments: &[&str]) -> Result<String, DiffError> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim_end_matches('\n').to_owned())
    }

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, DiffError> {
        mutare_sandbox::ask_git(self.0, arguments).map_err(DiffError::Git)
    }
}
