//! A cold run beside `cargo test` and other mutation testers.

use std::num::NonZero;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::{Check, Workload};
use crate::hanging::Hanging;
use crate::mutare::{Mutare, Run};
use crate::peer::Peer;
use crate::process;
use crate::subject::Subject;
use crate::table::{Table, seconds};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    workload: Workload,
    /// What to time
    #[arg(long, value_delimiter = ',', default_value = "test,mutare,mutants,gamma")]
    tools: Vec<Tool>,
    /// Stop a peer after this long. cargo-mutants is then credited with its rate, another with all its mutants
    #[arg(long, default_value = "900", value_name = "SECONDS")]
    peer_limit: NonZero<u64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Tool {
    Test,
    Mutare,
    Mutants,
    Gamma,
}

struct Timing {
    name: String,
    elapsed: Duration,
    mutants: usize,
    hanging: Option<Hanging>,
}

impl Timing {
    fn rate(&self) -> f64 {
        self.mutants as f64 / self.elapsed.as_secs_f64()
    }

    /// The jobs are taken to have shared the time of the hanging mutants evenly.
    fn rate_without_hangs(&self, jobs: NonZero<u32>) -> Option<f64> {
        let Hanging { mutants, time } = self.hanging?;
        let elapsed = self.elapsed.checked_sub(time / jobs.get())?;
        Some(self.mutants.checked_sub(mutants)? as f64 / elapsed.as_secs_f64())
    }
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    // A missing peer is found out before anything is timed.
    let peers = [(Tool::Mutants, Peer::Mutants), (Tool::Gamma, Peer::Gamma)].into_iter();
    let peers = peers.filter(|(tool, _)| options.tools.contains(tool));
    let peers: Vec<_> =
        peers.map(|(_, peer)| Ok((peer, peer.version()?))).collect::<Result<_>>()?;

    let table = Table::start([
        "Subject",
        "Tool",
        "Seconds",
        "To cargo test",
        "Mutants",
        "A second",
        "To faster peer",
        "Hanging",
        "A second without them",
        "To faster peer",
    ]);
    let mut runs = Vec::new();
    for subject in &options.workload.subjects {
        let subject = Subject::obtain(subject)?;
        let test = options
            .tools
            .contains(&Tool::Test)
            .then(|| process::time(&mut process::cargo(subject.checkout()?.root(), &["test"])));
        let test = test.transpose()?;
        if let Some(elapsed) = test.map(seconds) {
            table.row([&subject, &"cargo test", &elapsed, &"", &"", &"", &"", &"", &"", &""]);
        }
        let run = options.tools.contains(&Tool::Mutare);
        let run = run.then(|| mutare.run(&subject, options.workload.jobs, &[])).transpose()?;
        let ours = run.as_ref().map(time_mutare).transpose()?;
        let theirs = peers.iter().map(|(peer, name)| time_peer(*peer, name, &subject, options));
        let theirs: Vec<_> = theirs.collect::<Result<_>>()?;

        let calm_rate = |timing: &Timing| timing.rate_without_hangs(options.workload.jobs);
        let fastest = theirs.iter().map(Timing::rate).max_by(f64::total_cmp);
        let fastest_calm = theirs.iter().filter_map(calm_rate).max_by(f64::total_cmp);
        for timing in ours.iter().chain(&theirs) {
            table.row([
                &subject,
                &timing.name,
                &seconds(timing.elapsed),
                &ratio(Some(timing.elapsed.as_secs_f64()), test.map(|it| it.as_secs_f64())),
                &timing.mutants,
                &format!("{:.2}", timing.rate()),
                &ratio(Some(timing.rate()), fastest),
                &timing.hanging.map(|it| it.mutants.to_string()).unwrap_or_default(),
                &calm_rate(timing).map(|rate| format!("{rate:.2}")).unwrap_or_default(),
                &ratio(calm_rate(timing), fastest_calm),
            ]);
        }
        runs.extend(run.map(|run| (subject, run)));
    }
    print_phases(&runs);
    Ok(Check::Passed)
}

fn ratio(one: Option<f64>, other: Option<f64>) -> String {
    one.zip(other).map(|(one, other)| format!("{:.1}×", one / other)).unwrap_or_default()
}

fn print_phases(runs: &[(Subject, Run)]) {
    if runs.is_empty() {
        return;
    }
    let table = Table::start(["Subject", "Building", "Probing", "Testing", "The rest"]);
    for (subject, run) in runs {
        let times = ["Building", "Probing", "Testing"].map(|it| run.phase(it).unwrap_or_default());
        let rest = seconds(run.elapsed.saturating_sub(times.iter().sum()));
        let [building, probing, testing] = times.map(seconds);
        table.row([subject, &building, &probing, &testing, &rest]);
    }
}

fn time_mutare(run: &Run) -> Result<Timing> {
    ensure!(run.report.complete, "mutare's report is incomplete");
    let mutants = run.report.attempted().count();
    Ok(Timing { name: "mutare".into(), elapsed: run.elapsed, mutants, hanging: Some(run.hanging) })
}

fn time_peer(peer: Peer, name: &str, subject: &Subject, options: &Options) -> Result<Timing> {
    let run =
        peer.run(subject, options.workload.jobs, Duration::from_secs(options.peer_limit.get()))?;
    let name = if run.hanging.is_none() { format!("{name} (stopped)") } else { name.to_owned() };
    Ok(Timing { name, elapsed: run.elapsed, mutants: run.mutants, hanging: run.hanging })
}
