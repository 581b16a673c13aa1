use std::num::NonZero;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::Check;
use crate::mutare::Mutare;
use crate::peer::Peer;
use crate::process;
use crate::subject::Subject;
use crate::table::{Table, seconds};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(required = true, value_name = "SUBJECT")]
    subjects: Vec<String>,
    /// What to time
    #[arg(long, value_delimiter = ',', default_value = "test,mutare,mutants,gamma")]
    tools: Vec<Tool>,
    #[arg(long, default_value = "2")]
    jobs: NonZero<u32>,
    /// Stop a peer after this long, and credit it with all its mutants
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
}

impl Timing {
    fn rate(&self) -> f64 {
        self.mutants as f64 / self.elapsed.as_secs_f64()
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
        "Mutants",
        "Mutants a second",
        "To faster peer",
    ]);
    for subject in &options.subjects {
        let subject = Subject::obtain(subject)?;
        if options.tools.contains(&Tool::Test) {
            let elapsed =
                process::time(&mut process::cargo(subject.checkout()?.root(), &["test"]))?;
            table.row([&subject, &"cargo test", &seconds(elapsed), &"", &"", &""]);
        }
        let ours = options.tools.contains(&Tool::Mutare);
        let ours = ours.then(|| time_mutare(mutare, &subject, options)).transpose()?;
        let theirs = peers.iter().map(|(peer, name)| time_peer(*peer, name, &subject, options));
        let theirs: Vec<_> = theirs.collect::<Result<_>>()?;

        let fastest = theirs.iter().map(Timing::rate).max_by(f64::total_cmp);
        for timing in ours.iter().chain(&theirs) {
            let ratio = fastest.map(|it| format!("{:.1}×", timing.rate() / it)).unwrap_or_default();
            let (elapsed, rate) = (seconds(timing.elapsed), format!("{:.2}", timing.rate()));
            table.row([&subject, &timing.name, &elapsed, &timing.mutants, &rate, &ratio]);
        }
    }
    Ok(Check::Passed)
}

fn time_mutare(mutare: &Mutare, subject: &Subject, options: &Options) -> Result<Timing> {
    let run = mutare.run(subject, options.jobs, &[])?;
    ensure!(run.report.complete, "mutare's report on {subject} is incomplete");
    Ok(Timing {
        name: "mutare".into(),
        elapsed: run.elapsed,
        mutants: run.report.attempted().count(),
    })
}

fn time_peer(peer: Peer, name: &str, subject: &Subject, options: &Options) -> Result<Timing> {
    let run = peer.run(subject, options.jobs, Duration::from_secs(options.peer_limit.get()))?;
    let name = if run.was_stopped { format!("{name} (stopped)") } else { name.to_owned() };
    Ok(Timing { name, elapsed: run.elapsed, mutants: run.mutants })
}
