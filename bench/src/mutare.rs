//! The binaries under measurement.

use std::num::NonZero;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{End, Limits};
use mutare_schema::Exit;
use serde::Deserialize;

use crate::process;
use crate::report::Report;
use crate::subject::{Checkout, Subject};

pub(crate) struct Mutare {
    binary: Utf8PathBuf,
}

/// A whole cold run.
pub(crate) struct Run {
    pub(crate) report: Report,
    pub(crate) elapsed: Duration,
}

#[derive(Deserialize)]
struct BuildMessage {
    executable: Option<Utf8PathBuf>,
}

impl Mutare {
    pub(crate) fn find_or_build(binary: Option<&Utf8Path>) -> Result<Self> {
        let binary = match binary {
            Some(path) => {
                path.canonicalize_utf8().with_context(|| format!("no binary {path:?}"))?
            }
            None => build()?,
        };
        Ok(Self { binary })
    }

    pub(crate) fn reducer(&self) -> Utf8PathBuf {
        self.binary.with_file_name("mutare-reduce")
    }

    /// `mutare VERB --fresh --jobs JOBS`, in the checkout.
    pub(crate) fn cold(&self, verb: &str, checkout: &Checkout, jobs: NonZero<u32>) -> Command {
        let mut command = process::command(&self.binary, checkout.root());
        command.args([verb, "--fresh", "--jobs", &jobs.to_string()]);
        command
    }

    /// Runs in a new folder. A report that is incomplete, or under a threshold, is no error.
    pub(crate) fn run(&self, subject: &Subject, jobs: NonZero<u32>, args: &[&str]) -> Result<Run> {
        eprintln!("{subject}: mutare run --jobs {jobs}");
        let checkout = subject.checkout()?;
        let out = checkout.scratch("run")?.join("out");
        let mut command = self.cold("run", &checkout, jobs);
        command.args(["--out", out.as_str()]).args(args);
        let finished = process::lane()?.run(&mut command, Limits::default())?;
        let has_report = [Exit::Success, Exit::Threshold, Exit::Incomplete]
            .iter()
            .any(|exit| finished.end == End::Exited(exit.code().into()));
        ensure!(has_report, process::failure(&command, &finished));
        Ok(Run { report: Report::read(&out)?, elapsed: finished.elapsed })
    }
}

fn build() -> Result<Utf8PathBuf> {
    eprintln!("building mutare");
    let mut cargo = Command::new("cargo");
    cargo.args([
        "build",
        "--release",
        "-p",
        "mutare-cli",
        "--message-format=json-render-diagnostics",
    ]);
    let output = process::stdout(cargo.current_dir(env!("CARGO_MANIFEST_DIR")))?;
    let messages = serde_json::Deserializer::from_slice(&output).into_iter::<BuildMessage>();
    let mut executables = messages.filter_map(|message| message.ok()?.executable);
    executables.find(|path| path.ends_with("mutare")).context("cargo built no binary named mutare")
}
