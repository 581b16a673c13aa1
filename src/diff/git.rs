//! What the work tree has changed since it left another line of history.

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::Snapshot;

use super::patch::{self, Changed};
use super::reading::Reading;
use super::{Changes, DiffError};

/// Plumbing, which the user's settings for `git diff` do not reach.
const DIFF: &[&str] = &[
    "diff-index",
    "--patch",
    "--unified=0",
    "--text",
    "--find-renames",
    "--submodule=diff",
    "--ignore-submodules=none",
    "--no-color",
];
const LIST: &[&str] =
    &["ls-files", "-z", "-t", "--full-name", "--cached", "--others", "--exclude-standard"];

pub(super) fn changes_since(reference: &str, snapshot: &Snapshot) -> Result<Changes, DiffError> {
    let git = Git(snapshot.root());
    let top = Utf8PathBuf::from(git.line(&["rev-parse", "--show-toplevel"])?);
    let base = git.merge_base(reference)?;
    let reaches_out = snapshot.files().iter().any(|file| file.path.as_str().starts_with("../"));
    let extent = ["--", if reaches_out { ":/" } else { "." }];

    let listing = git.run(&[LIST, &extent].concat())?;
    if listing.is_empty() {
        return Err(DiffError::Ignored(top));
    }
    let diff = git.run(&[DIFF, &[&base], &extent].concat())?;
    // A submodule with nothing to show still gets a line.
    let has_files = patch::lines(&diff).any(|line| line.starts_with(b"diff --git "));
    let files = if has_files { patch::parse(&diff)? } else { Vec::new() };
    let mut changes = Reading { base: &top, has_prefix: true }.all(files);
    for untracked in untracked(&top, &listing)? {
        // A repository inside this one is listed as one folder.
        if untracked.as_str().ends_with('/') {
            let places = snapshot.files().iter().map(|it| snapshot.root().join(it.path.as_str()));
            changes.extend(
                places.filter(|it| it.starts_with(&untracked)).map(|it| (it, Changed::Whole)),
            );
        } else {
            changes.push((untracked, Changed::Whole));
        }
    }
    Ok(changes)
}

/// From what [`LIST`] printed for the repository in `top`, which says nothing of a submodule's files.
fn untracked(top: &Utf8Path, listing: &[u8]) -> Result<Vec<Utf8PathBuf>, DiffError> {
    let entries = listing.split(|&byte| byte == 0).filter_map(|entry| str::from_utf8(entry).ok());
    let mut found = Vec::new();
    for (tag, name) in entries.filter_map(|entry| entry.split_once(' ')) {
        let path = top.join(name);
        if tag == "?" {
            found.push(path);
        } else if path.join(".git").exists() && !path.is_symlink() {
            found.extend(untracked(&path, &Git(&path).run(LIST)?)?);
        }
    }
    Ok(found)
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

    fn line(&self, arguments: &[&str]) -> Result<String, DiffError> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim_end_matches('\n').to_owned())
    }

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, DiffError> {
        mutare_sandbox::ask_git(self.0, arguments).map_err(DiffError::Git)
    }
}
