//! The files that tell git what to ignore.

use std::{fs, io};

use camino::Utf8Path;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::{SnapshotError, git};

/// What applies in `top` besides its own `.gitignore` files, weakest first. Some of it is this
/// machine's alone, but no rule takes out a tracked file, so a commit is the same everywhere.
pub(super) fn around(top: &Utf8Path) -> Result<Vec<Gitignore>, SnapshotError> {
    let Some(repository) = top.ancestors().find(|it| it.join(".git").exists()) else {
        return Ok(Vec::new());
    };
    let exclude = match repository.join(".git").is_dir() {
        true => ".git/info/exclude".to_owned(),
        false => {
            let answer = git::ask(repository, &["rev-parse", "--git-path", "info/exclude"]);
            String::from_utf8_lossy(&answer.unwrap_or_default()).trim_end().to_owned()
        }
    };
    let of_user = gitconfig_excludes_path().and_then(|path| path.try_into().ok());
    let files = of_user.into_iter().chain([repository.join(exclude)]);
    let mut above: Vec<_> =
        top.ancestors().skip(1).take_while(|it| it.starts_with(repository)).collect();
    above.reverse();
    files.map(|file| read(&file, repository)).chain(above.into_iter().map(of_folder)).collect()
}

pub(super) fn of_folder(folder: &Utf8Path) -> Result<Gitignore, SnapshotError> {
    let path = folder.join(".gitignore");
    // Git follows no link here.
    if path.is_symlink() { Ok(Gitignore::empty()) } else { read(&path, folder) }
}

fn read(path: &Utf8Path, folder: &Utf8Path) -> Result<Gitignore, SnapshotError> {
    if !path.is_file() {
        return Ok(Gitignore::empty());
    }
    let bytes = fs::read(path).map_err(SnapshotError::reading(path))?;
    let mut rules = GitignoreBuilder::new(folder);
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        // As in git, a pattern that is not valid matches nothing.
        let _ = rules.add_line(None, line);
    }
    rules.build().map_err(io::Error::other).map_err(SnapshotError::reading(path))
}
