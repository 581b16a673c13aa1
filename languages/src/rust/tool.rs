//! Starting Cargo and the compiler.

use std::process::Command;

use camino::Utf8Path;

pub(super) use crate::tool::{finish, succeed, text};

pub(super) fn cargo(dir: &Utf8Path) -> Command {
    let mut command = Command::new("cargo");
    command
        .current_dir(dir)
        .env("CARGO_TERM_COLOR", "never")
        .env("CARGO_TERM_PROGRESS_WHEN", "never");
    command
}
