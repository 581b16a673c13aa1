//! mutare's own executable, started by Cargo in place of rustc, rustdoc and a test's runner.
//!
//! Cargo works out every call as it would without mutare. A wrapper adds to the call or writes it
//! down. Wrappers are no scripts, since a shell drops variables such as `CARGO_BIN_EXE_my-tool`.

mod check;
mod compiler;
mod merging;
mod quotes;
mod runner;

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

pub(crate) use self::check::{Check, Checking};
pub(crate) use self::compiler::{
    ASK_FOR_FLAGS, HAS_THE_RUNTIME, LIST_USES, SKIP_DOCTESTS, read_flags,
};
pub(crate) use self::merging::MERGE_DOCTESTS;
pub(crate) use self::runner::{RECORDED, Record, Recording};

pub(crate) const RUSTC: &str = "mutare-rustc";
pub(crate) const RUSTDOC: &str = "mutare-rustdoc";
pub(crate) const RUNNER: &str = "mutare-runner";
const CHECKER: &str = "mutare-checker";
const SETTINGS: &str = "settings.json";

/// Kept in a file beside the wrappers, since a build script may start Cargo with other variables.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// Holds the wrappers, and a folder with the runtime for each target.
    pub(crate) folder: Utf8PathBuf,
    /// Holds every copy of the project.
    pub(crate) trees: Utf8PathBuf,
    pub(crate) host: String,
    /// The `N` of Rust `1.N`.
    pub(crate) minor_version: u32,
    /// The project's own, such as `sccache`.
    pub(crate) rustc_wrapper: Option<Utf8PathBuf>,
    pub(crate) rustdoc: Utf8PathBuf,
}

impl Settings {
    pub(crate) fn install(&self) -> io::Result<()> {
        for link in [RUSTC, RUSTDOC, RUNNER, CHECKER].map(|name| self.folder.join(name)) {
            let _ = fs::remove_file(&link);
            symlink(env::current_exe()?, link)?;
        }
        fs::write(self.folder.join(SETTINGS), serde_json::to_vec(self)?)
    }

    pub(crate) fn runtime(&self, target: &str) -> Utf8PathBuf {
        self.folder.join(Utf8Path::new(target).file_name().unwrap_or_default())
    }

    /// Whether Cargo starts doctests through a target's runner.
    pub(crate) fn has_a_runner_for_doctests(&self) -> bool {
        self.minor_version >= 89
    }
}

/// `None` unless this process was started as one of the wrappers. Call it first of all.
pub fn run_as_a_wrapper() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let called = arguments.next()?;
    let called = Path::new(&called);
    let wrapper: fn(&Settings, Vec<OsString>) -> io::Result<ExitCode> =
        match called.file_name()?.to_str()? {
            RUSTC => compiler::rustc,
            RUSTDOC => compiler::rustdoc,
            RUNNER => runner::record,
            CHECKER => check::compile,
            _ => return None,
        };
    let settings = fs::read(called.with_file_name(SETTINGS));
    let ended =
        settings.and_then(|json| wrapper(&serde_json::from_slice(&json)?, arguments.collect()));
    Some(ended.unwrap_or_else(|error| {
        eprintln!("error: {}: {error}", called.display());
        ExitCode::FAILURE
    }))
}

/// Becomes the program, and so returns only an error.
fn exec(command: &mut std::process::Command) -> io::Result<ExitCode> {
    let error = std::os::unix::process::CommandExt::exec(command);
    Err(io::Error::other(format!("cannot start {}: {error}", command.get_program().display())))
}
