//! Programs, run as they would be from a user's shell.

use std::env;
use std::ffi::OsStr;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Finished, Limits, ProcessGroup, Supervisor};
use serde::Deserialize;

/// Variables that would make a failing test dearer, or a cold build warm.
const DISTORTING: [&str; 5] = [
    "RUST_BACKTRACE",
    "RUST_LIB_BACKTRACE",
    "RUSTC_WRAPPER",
    "CARGO_TARGET_DIR",
    "CARGO_BUILD_TARGET_DIR",
];
/// What `cargo run` adds. Its library path slows the start of every process.
const FROM_CARGO_RUN: [&str; 3] = ["CARGO_PKG_", "CARGO_MANIFEST_", "LD_LIBRARY_PATH"];
const LINES_SHOWN: usize = 30;

pub(crate) fn command(program: impl AsRef<OsStr>, folder: &Utf8Path) -> Command {
    let mut command = Command::new(program);
    let is_under_cargo = env::var_os("CARGO_MANIFEST_DIR").is_some();
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        let is_cargos = is_under_cargo && FROM_CARGO_RUN.iter().any(|it| name.starts_with(it));
        if is_cargos || DISTORTING.contains(&name.as_str()) {
            command.env_remove(name);
        }
    }
    command.current_dir(folder);
    command
}

pub(crate) fn cargo(folder: &Utf8Path, args: &[&str]) -> Command {
    let mut command = command("cargo", folder);
    command.args(args);
    command
}

pub(crate) fn process_group() -> Result<ProcessGroup> {
    let supervisor = Supervisor::start()?;
    // mutare needs the keys of a store, and withholds them from its own children.
    supervisor.pass_on(&supervisor.withheld());
    Ok(supervisor.process_group()?)
}

/// How long a command took. Fails if the command does.
pub(crate) fn time(command: &mut Command) -> Result<Duration> {
    let finished = process_group()?.run(command, Limits::default())?;
    ensure!(finished.end.is_success(), failure(command, &finished));
    Ok(finished.elapsed)
}

/// What a command printed. Fails if the command does.
pub(crate) fn stdout(command: &mut Command) -> Result<Vec<u8>> {
    let captured = process_group()?.capture(command)?;
    if !captured.end.is_success() {
        bail!("`{}` ended with {:?}:\n{}", line(command), captured.end, tail(&captured.stderr));
    }
    Ok(captured.stdout)
}

/// From what Cargo prints with `--message-format=json`.
pub(crate) fn executables(messages: &[u8]) -> Vec<Utf8PathBuf> {
    #[derive(Deserialize)]
    struct Message {
        executable: Option<Utf8PathBuf>,
    }
    let messages = serde_json::Deserializer::from_slice(messages).into_iter::<Message>();
    messages.filter_map(|message| message.ok()?.executable).collect()
}

pub(crate) fn failure(command: &Command, finished: &Finished) -> String {
    format!("`{}` ended with {:?}:\n{}", line(command), finished.end, tail(&finished.output))
}

fn line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}

fn tail(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n")
}
