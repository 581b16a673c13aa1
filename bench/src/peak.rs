//! The time and peak memory of one program.
//!
//! The kernel keeps one peak for all of a process's children, and counts in it what the parent held
//! when it started them. So a new, small copy of this program does the measuring.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, iter, thread};

use anyhow::{Result, ensure};
use camino::Utf8Path;
use nix::sys::resource::{UsageWho, getrusage};
use serde::{Deserialize, Serialize};

use crate::process;

const LOOK_EVERY: Duration = Duration::from_millis(10);
const BYTES_PER_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };

#[derive(clap::Args)]
pub(crate) struct Options {
    program: String,
    args: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Usage {
    pub(crate) elapsed: Duration,
    /// Of the program, or of the largest process that it started.
    pub(crate) peak_bytes: u64,
    /// Of the program alone, where the kernel tells.
    pub(crate) own_peak_bytes: Option<u64>,
}

/// Runs a command line that must succeed.
pub(crate) fn measure(folder: &Utf8Path, words: &[&str]) -> Result<Usage> {
    let mut command = process::command(env::current_exe()?, folder);
    Ok(serde_json::from_slice(&process::stdout(command.args(["peak", "--"]).args(words))?)?)
}

pub(crate) fn run(Options { program, args }: &Options) -> Result<()> {
    let started = Instant::now();
    let mut child = Command::new(program).args(args).stdout(std::io::stderr()).spawn()?;
    let id = child.id();
    let watcher = thread::spawn(move || {
        iter::from_fn(|| high_water_mark(id).inspect(|_| thread::sleep(LOOK_EVERY))).max()
    });
    let status = child.wait()?;
    let elapsed = started.elapsed();
    ensure!(status.success(), "{program} ended with {status}");
    let peak = u64::try_from(getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss())?;
    let own_peak_bytes = watcher.join().ok().flatten();
    let usage = Usage { elapsed, peak_bytes: peak * BYTES_PER_UNIT, own_peak_bytes };
    println!("{}", serde_json::to_string(&usage)?);
    Ok(())
}

/// `None` once the process has exited.
fn high_water_mark(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.strip_suffix("kB")?.trim().parse::<u64>().ok()? * 1024)
}
