//! The binaries under measurement.

use std::num::NonZero;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{End, Finished};
use mutare_schema::{Document, Exit, Note, Notes};

use crate::hanging::Hanging;
use crate::process;
use crate::report::Report;
use crate::subject::{Checkout, Subject};

pub(crate) struct Mutare {
    binary: Utf8PathBuf,
}

pub(crate) struct Run {
    pub(crate) report: Report,
    pub(crate) elapsed: Duration,
    pub(crate) hanging: Hanging,
    pub(crate) notes: Vec<Note>,
    /// What mutare printed last.
    output: String,
}

impl Run {
    fn read(out: &Utf8Path, notes: Vec<Note>, finished: &Finished) -> Result<Self> {
        let (elapsed, hanging) = (finished.elapsed, Hanging::of_mutare(&notes));
        let output = String::from_utf8_lossy(&finished.output).into_owned();
        Ok(Self { report: Report::read(out)?, elapsed, hanging, notes, output })
    }

    /// How many mutants cost a build, by what the run said at its start.
    pub(crate) fn builds(&self) -> usize {
        let count = |line: &str| {
            line.strip_prefix("a build is needed for ")?.split(' ').next()?.parse().ok()
        };
        self.output.lines().find_map(count).unwrap_or(0)
    }

    /// How many attempts were made, and not taken over.
    pub(crate) fn measured(&self) -> usize {
        let left = |line: &str| {
            let (_, left) = line.strip_prefix("reused ")?.split_once("; ")?;
            Some(left.split(' ').next()?.parse().unwrap_or(0))
        };
        self.output.lines().find_map(left).unwrap_or(self.notes.len())
    }

    pub(crate) fn phase(&self, name: &str) -> Option<Duration> {
        phase(&self.output, name)
    }

    /// How often the run said this.
    pub(crate) fn count(&self, line: &str) -> usize {
        self.output.lines().filter(|it| *it == line).count()
    }
}

/// How long a phase took, as `--verbose` prints it.
pub(crate) fn phase(output: &str, name: &str) -> Option<Duration> {
    let seconds = |line: &str| {
        line.strip_prefix(name)?.strip_prefix(" took ")?.strip_suffix(" s")?.parse().ok()
    };
    output.lines().filter_map(seconds).map(Duration::from_secs_f64).reduce(|sum, time| sum + time)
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

    pub(crate) fn path(&self) -> &Utf8Path {
        &self.binary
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
        self.run_in(&subject.checkout()?, jobs, args)
    }

    /// Leaves its results in the folder `out` of the checkout's scratch folder `run`.
    pub(crate) fn run_in(
        &self,
        checkout: &Checkout,
        jobs: NonZero<u32>,
        args: &[&str],
    ) -> Result<Run> {
        finish(self.cold("run", checkout, jobs).args(args), checkout)
    }

    /// The report has only the mutants of that shard. The time does not include reducing.
    pub(crate) fn run_shard(
        &self,
        subject: &Subject,
        jobs: NonZero<u32>,
        index: usize,
        shards: usize,
    ) -> Result<Run> {
        let checkout = subject.checkout()?;
        let out = checkout.scratch("run")?.join("out");
        let mut command = self.cold("run", &checkout, jobs);
        let finished = with_a_result(command.args([
            "--shard",
            &format!("{}/{shards}", index + 1),
            "--verbose",
            "--out",
            out.as_str(),
        ]))?;
        with_a_result(process::command(self.reducer(), &out).args(["store", "--out", "."]))?;
        let mut run = Run::read(&out, notes_in(&out.join("store"))?, &finished)?;
        run.report.mutants = run.report.mutants.into_iter().skip(index).step_by(shards).collect();
        Ok(run)
    }

    /// Runs in the checkout, with the kept sandbox of that name.
    pub(crate) fn rerun(
        &self,
        checkout: &Checkout,
        sandbox: &str,
        jobs: NonZero<u32>,
        args: &[&str],
    ) -> Result<Run> {
        let mut command = process::command(&self.binary, checkout.root());
        command.args(["run", "--jobs", &jobs.to_string(), "--sandbox"]);
        finish(command.arg(checkout.scratch(sandbox)?).args(args), checkout)
    }
}

fn finish(command: &mut Command, checkout: &Checkout) -> Result<Run> {
    let out = checkout.scratch("run")?.join("out");
    let finished = with_a_result(command.args(["--verbose", "--out", out.as_str()]))?;
    Run::read(&out, Notes::decode(&std::fs::read(out.join("notes.cbor"))?)?.attempts, &finished)
}

fn notes_in(store: &Utf8Path) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    for run in store.join("notes").read_dir().into_iter().flatten() {
        for file in run?.path().read_dir()? {
            notes.extend(Notes::decode(&std::fs::read(file?.path())?)?.attempts);
        }
    }
    Ok(notes)
}

pub(crate) fn with_a_result(command: &mut Command) -> Result<Finished> {
    let started = Instant::now();
    let captured = process::process_group()?.capture(command)?;
    let elapsed = started.elapsed();
    let finished = Finished { end: captured.end, output: captured.stderr, elapsed };
    let has_report = [Exit::Success, Exit::Threshold, Exit::Incomplete]
        .iter()
        .any(|exit| finished.end == End::Exited(exit.code().into()));
    ensure!(has_report, process::failure(command, &finished));
    Ok(finished)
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
    let mut executables = process::executables(&output).into_iter();
    executables.find(|path| path.ends_with("mutare")).context("cargo built no binary named mutare")
}
