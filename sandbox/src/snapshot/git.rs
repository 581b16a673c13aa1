//! Asking git about the user's repository.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use camino::Utf8Path;

use crate::host::spawn_tagged;

/// Set inside a git hook, where they would point git at another index or work tree.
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
