//! Programs that only some tests need.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::{env, io, thread};

/// The program, from `PATH`. Without it the test is to return at once, and is announced as skipped:
/// `let Some(minio) = tools::find("minio") else { return };`. With `MUTARE_REQUIRE_TOOLS=1` it fails.
#[track_caller]
pub(crate) fn find(program: &str) -> Option<PathBuf> {
    let is_executable = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let folders = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&folders).map(|folder| folder.join(program)).find(is_executable);
    if found.is_none() {
        skip(&format!("`{program}` is not on PATH"));
    }
    found
}

/// For a test that this machine cannot run. With `MUTARE_REQUIRE_TOOLS=1` it fails instead.
#[track_caller]
pub(crate) fn skip(why: &str) {
    let is_required = env::var_os("MUTARE_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    assert!(!is_required, "{why}, and MUTARE_REQUIRE_TOOLS is 1");
    // The test harness swallows `eprintln!` when a test passes.
    let line = format!("SKIPPED {}: {why}\n", thread::current().name().unwrap_or("a test"));
    io::stderr().write_all(line.as_bytes()).unwrap();
}
