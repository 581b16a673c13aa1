//! Whole runs of applications, and of libraries that are mostly macros or tables.

use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;

use super::{Check, agree};
use crate::compile_time::CompileTimeCode;
use crate::mutare::Mutare;
use crate::peer::Peer;
use crate::process;
use crate::report::{Mutant, Report, Verdict};
use crate::subject::Subject;
use crate::table::{Table, seconds};

const SUBJECTS: [&str; 7] = [
    "pastel@0.12.0",
    "hexyl@0.17.0",
    "choose@1.3.7",
    "csview@1.3.4",
    "sd@1.0.0",
    "num-traits@0.2.19",
    "unicode-segmentation@1.14.0",
];

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(value_name = "SUBJECT", default_values = SUBJECTS)]
    subjects: Vec<String>,
    #[arg(long, default_value = "2")]
    jobs: NonZero<u32>,
    /// Stop cargo-mutants after this long, and take its rate. With 0 it is not run
    #[arg(long, default_value_t = 600, value_name = "SECONDS")]
    peer_limit: u64,
    /// Test only the first of so many shards, and project the time to all of them
    #[arg(long, value_name = "N")]
    shards: Option<NonZero<u32>>,
    /// How many verdicts the referee checks
    #[arg(long, default_value_t = 50)]
    sample: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let peer_limit = NonZero::new(options.peer_limit).map(|it| Duration::from_secs(it.get()));
    peer_limit.map(|_| Peer::Mutants.version()).transpose()?;
    let table = Table::start([
        "Subject",
        "`cargo test`",
        "mutare",
        "To `cargo test`",
        "Building",
        "Probing",
        "Mutants",
        "Unmeasured",
        "Cost a build",
        "A second",
        "cargo-mutants",
        "To cargo-mutants",
        "Agree",
    ]);
    let mut check = Check::Passed;
    for name in &options.subjects {
        let subject = Subject::obtain(name)?;
        let test = process::time(&mut process::cargo(subject.checkout()?.root(), &["test"]))?;
        let shards = options.shards.map_or(1, NonZero::get);
        let run = match shards {
            1 => mutare.run(&subject, options.jobs, &[])?,
            _ => mutare.run_shard(&subject, options.jobs, 0, shards as usize)?,
        };
        let phase = |name| run.phase(name).unwrap_or_default();
        let elapsed = run.elapsed + phase("Testing") * (shards - 1);
        let mutants = run.report.attempted().count() * shards as usize;
        let unmeasured = run.report.attempted().filter(|it| !is_measured(it)).count();
        let rate = (mutants - unmeasured * shards as usize) as f64 / elapsed.as_secs_f64();
        let peer = peer_limit.map(|limit| Peer::Mutants.run(&subject, options.jobs, limit));
        let peer = peer.transpose()?.map(|it| it.mutants as f64 / it.elapsed.as_secs_f64());

        let drawn = draw(&subject, &run.report, options)?;
        let wrong =
            if drawn.is_empty() { 0 } else { agree::check(&subject, &drawn, options.jobs)?.len() };
        check = if wrong + unmeasured > 0 { Check::Failed } else { check };
        table.row([
            &subject,
            &seconds(test),
            &seconds(elapsed),
            &format!("{:.1}×", elapsed.div_duration_f64(test)),
            &seconds(phase("Building")),
            &seconds(phase("Probing")),
            &mutants,
            &unmeasured,
            &run.builds(),
            &format!("{rate:.1}"),
            &peer.map(|theirs| format!("{theirs:.2}")).unwrap_or_default(),
            &peer.map(|theirs| format!("{:.0}×", rate / theirs)).unwrap_or_default(),
            &format!("{} of {}", drawn.len() - wrong, drawn.len()),
        ]);
    }
    Ok(check)
}

/// Four in five are in macros or constants, if the subject has so many.
fn draw<'a>(subject: &Subject, report: &'a Report, options: &Options) -> Result<Vec<&'a Mutant>> {
    let mut all: Vec<_> = report.attempted().filter(|it| is_measured(it)).collect();
    fastrand::Rng::with_seed(options.seed).shuffle(&mut all);
    let code = CompileTimeCode::of(subject.checkout()?.root(), &all)?;
    let (mut drawn, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| code.holds(it));
    let spare = drawn.split_off(drawn.len().min(options.sample * 4 / 5));
    Ok(drawn.into_iter().chain(others).chain(spare).take(options.sample).collect())
}

fn is_measured(mutant: &Mutant) -> bool {
    mutant.verdict != Verdict::Unmeasured
}
