//! The time and peak memory of one program.
//!
//! The kernel keeps one peak for all of a process's children, and counts in it what the parent held
//! when it started them. So a new, small copy of this program does the measuring.

use std::env;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use camino::Utf8Path;
use nix::sys::resource::{UsageWho, getrusage};
use serde::{Deserialize, Serialize};

use crate::process;

const BYTES_PER_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };

#[derive(clap::Args)]
pub(crate) struct Options {
    program: String,
    args: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Usage {
    pub(crate) elapsed: Duration,
    pub(crate) peak_bytes: u64,
}

/// Runs a command line that must succeed.
pub(crate) fn measure(folder: &Utf8Path, words: &[&str]) -> Result<Usage> {
    let mut command = process::command(env::current_exe()?, folder);
    Ok(serde_json::from_slice(&process::stdout(command.args(["peak", "--"]).args(words))?)?)
}

pub(crate) fn run(Options { program, args }: &Options) -> Result<()> {
    let started = Instant::now();
    let status = Command::new(program).args(args).stdout(std::io::stderr()).status()?;
    let elapsed = started.elapsed();
    ensure!(status.success(), "{program} ended with {status}");
    let peak = u64::try_from(getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss())?;
    println!("{}", serde_json::to_string(&Usage { elapsed, peak_bytes: peak * BYTES_PER_UNIT })?);
    Ok(())
}
