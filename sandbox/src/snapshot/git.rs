//! Asking git about the user's repository.

use std::process::Command;

use camino::Utf8Path;

/// Set inside a git hook, where they would point git at another index or work tree.
pub const GIT_REDIRECTIONS: [&str; 3] = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"];

pub(super) fn is_in_a_repository(folder: &Utf8Path) -> bool {
    folder.ancestors().any(|folder| folder.join(".git").exists())
}

/// What git printed, or why it failed.
pub fn ask(folder: &Utf8Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false"]).args(arguments);
    for name in GIT_REDIRECTIONS {
        git.env_remove(name);
    }
    let output = git.current_dir(folder).output().map_err(|error| format!("git: {error}"))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}
