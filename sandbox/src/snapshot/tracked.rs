//! The files that git tracks.

use std::collections::BTreeSet;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

/// Set inside a git hook, where they would point git at another index or work tree.
const REDIRECTIONS: [&str; 3] = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"];

/// The absolute paths of the tracked files below `top`, submodules included.
pub(super) fn files(top: &Utf8Path) -> BTreeSet<Utf8PathBuf> {
    if !top.ancestors().any(|folder| folder.join(".git").exists()) {
        return BTreeSet::new();
    }
    let listing = list(top).unwrap_or_else(|cause| {
        tracing::warn!("ignored files that git tracks in {top:?} are not mirrored: {cause:?}");
        Vec::new()
    });
    let names = listing.split(|&byte| byte == 0).filter_map(|name| str::from_utf8(name).ok());
    names.filter(|name| !name.is_empty()).map(|name| top.join(name)).collect()
}

fn list(top: &Utf8Path) -> Result<Vec<u8>, String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false", "ls-files", "-z", "--recurse-submodules"]);
    for name in REDIRECTIONS {
        git.env_remove(name);
    }
    let output = git.current_dir(top).output().map_err(|error| format!("git: {error}"))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}
