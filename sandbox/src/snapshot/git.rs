//! Asking git about the user's repository.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

use crate::host::spawn_tagged;

/// Variables that a git hook sets, which would point git at another index or work tree.
pub const GIT_REDIRECTIONS: [&str; 3] = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"];

pub(super) fn is_in_a_repository(folder: &Utf8Path) -> bool {
    folder.ancestors().any(|folder| folder.join(".git").exists())
}

/// What git printed, or why it failed.
pub fn ask(folder: &Utf8Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    ask_with_index(folder, arguments, None)
}

/// As [`ask`], and with a file in place of the repository's index.
pub fn ask_with_index(
    folder: &Utf8Path,
    arguments: &[&str],
    index: Option<&Path>,
) -> Result<Vec<u8>, String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false"]).args(arguments);
    for name in GIT_REDIRECTIONS {
        git.env_remove(name);
    }
    git.envs(index.map(|index| ("GIT_INDEX_FILE", index))).current_dir(folder);
    git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = spawn_tagged(&mut git, None).and_then(Child::wait_with_output);
    let output = output.map_err(|error| format!("git: {error}"))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}

/// The absolute paths of the tracked files below `top`, submodules included.
pub fn tracked_files(top: &Utf8Path) -> BTreeSet<Utf8PathBuf> {
    if !is_in_a_repository(top) {
        return BTreeSet::new();
    }
    let listing = ask(top, &["ls-files", "-z", "--recurse-submodules"]);
    let listing = listing.unwrap_or_else(|cause| {
        tracing::warn!("ignored files that git tracks in {top:?} are not mirrored: {cause:?}");
        Vec::new()
    });
    let names = listing.split(|&byte| byte == 0).filter_map(|name| str::from_utf8(name).ok());
    names.filter(|name| !name.is_empty()).map(|name| top.join(name)).collect()
}
