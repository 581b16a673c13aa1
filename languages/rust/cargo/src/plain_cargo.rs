//! Cargo without the wrappers or the sandbox's folders.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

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
    // A relative one would lead elsewhere from a copy.
    command.envs(cargo_home().map(|home| ("CARGO_HOME", home)));
    command
}

pub(crate) fn cargo_home() -> Option<Utf8PathBuf> {
    let usual = || Utf8PathBuf::try_from(std::env::home_dir()?.join(".cargo")).ok();
    std::env::var("CARGO_HOME").ok().and_then(|it| camino::absolute_utf8(it).ok()).or_else(usual)
}
