//! Other mutation testers for Rust, run with their defaults.

use std::num::NonZero;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fmt, thread};

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use mutare_sandbox::Limits;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde::de::IgnoredAny;

use crate::hanging::Hanging;
use crate::outcomes::Outcomes;
use crate::process;
use crate::subject::Subject;

/// How long a peer has to stop its own children once it is told to.
const GRACE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub(crate) enum Peer {
    Mutants,
    Gamma,
}

pub(crate) struct PeerRun {
    /// All mutants that the peer lists, unviable ones too, even if it was stopped.
    pub(crate) mutants: usize,
    /// For a stopped cargo-mutants, how long all would have taken at its rate.
    pub(crate) elapsed: Duration,
    /// `None` if the peer was stopped.
    pub(crate) hanging: Option<Hanging>,
}

impl Peer {
    /// The peer's name and version.
    pub(crate) fn version(self) -> Result<String> {
        let mut command = process::cargo(Utf8Path::new("."), &[self.verb(), "--version"]);
        let version = process::stdout(&mut command).with_context(|| {
            format!(
                "install {self} with `cargo install --locked {self}`, or leave it out of --tools"
            )
        })?;
        let version = String::from_utf8_lossy(&version);
        Ok(format!("{self} {}", version.split_whitespace().last().unwrap_or_default()))
    }

    pub(crate) fn run(
        self,
        subject: &Subject,
        jobs: NonZero<u32>,
        limit: Duration,
    ) -> Result<PeerRun> {
        eprintln!("{subject}: {self} --jobs {jobs}");
        let mutants = self.count(subject)?;
        let checkout = subject.checkout()?;
        let mut command = process::cargo(checkout.root(), &[self.verb()]);
        if let Self::Gamma = self {
            command.args(["run", "--no-relaunch"]);
        }
        command.args(["--jobs", &jobs.to_string()]).env("TMPDIR", checkout.scratch("tmp")?);

        let mut process_group = process::process_group()?;
        let group = Pid::from_raw(process_group.group_id().try_into()?);
        let limits = Limits { time: Some(limit.saturating_add(GRACE)), memory_bytes: None };
        let finished = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            // Peers put their tests in groups of their own, which a plain kill would leave running.
            scope.spawn(move || {
                if ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                    let _ = killpg(group, Signal::SIGINT);
                }
            });
            process_group.run(&mut command, limits)
        })?;

        let was_stopped = finished.elapsed >= limit;
        let has_finished = self.has_summary(&String::from_utf8_lossy(&finished.output));
        ensure!(was_stopped || has_finished, process::failure(&command, &finished));
        let hanging = match self {
            _ if was_stopped => None,
            Self::Mutants => Some(Hanging::of_cargo_mutants(checkout.root())?),
            Self::Gamma => Some(Hanging::of_cargo_gamma(checkout.root())?),
        };
        let elapsed = match self {
            Self::Mutants if was_stopped => {
                Outcomes::read(checkout.root())?.project(limit, mutants)
            }
            _ => finished.elapsed.min(limit),
        };
        Ok(PeerRun { mutants, elapsed, hanging })
    }

    fn count(self, subject: &Subject) -> Result<usize> {
        let args: &[&str] = match self {
            Self::Mutants => &["mutants", "--list", "--json"],
            Self::Gamma => &["gamma", "list", "mutants", "--json"],
        };
        let json = process::stdout(&mut process::cargo(subject.checkout()?.root(), args))?;
        let listed: Vec<IgnoredAny> = serde_json::from_slice(&json)
            .with_context(|| format!("cannot read the list of mutants from {self}"))?;
        Ok(listed.len())
    }

    /// Exit codes do not tell a finished run with survivors from a failed one.
    fn has_summary(self, output: &str) -> bool {
        output.lines().any(|line| match self {
            Self::Mutants => line.contains(" mutants tested in "),
            Self::Gamma => line.contains("Summary") && line.contains(" killed, "),
        })
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Mutants => "mutants",
            Self::Gamma => "gamma",
        }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "cargo-{}", self.verb())
    }
}
