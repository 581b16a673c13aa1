//! Cargo without the wrappers or the sandbox's folders.

use std::process::Command;

use camino::Utf8Path;

pub(crate) fn plain_cargo(dir: &Utf8Path) -> Command {
    let mut command = Command::new("cargo");
    command
        .current_dir(dir)
        .env("CARGO_TERM_COLOR", "never")
        .env("CARGO_TERM_PROGRESS_WHEN", "never");
    // These variables would lead a build script or a test to the user's repository.
    for name in mutare_sandbox::GIT_REDIRECTIONS {
        command.env_remove(name);
    }
    command
}
