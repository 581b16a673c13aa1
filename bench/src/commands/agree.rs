//! Verdicts against plain edits under `cargo test`.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;
use mutare_schema::printable_inline;

use super::{Check, Workload};
use crate::mutare::Mutare;
use crate::referee::{Referee, Ruling};
use crate::report::{Mutant, Report, Verdict};
use crate::subject::Subject;
use crate::table::Table;

const DEFAULT_SAMPLE: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    workload: Workload,
    /// How many mutants to draw [default: 50, or all with --verdict]
    #[arg(long)]
    sample: Option<NonZero<usize>>,
    /// Draw only mutants with this verdict
    #[arg(long)]
    verdict: Option<Verdict>,
    /// [default: a random one, which is printed]
    #[arg(long)]
    seed: Option<u64>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let seed = options.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    let table = Table::start(["Subject", "Seed", "Not excluded", "Checked", "Disagreements"]);
    let mut disagreements = Vec::new();
    for name in &options.workload.subjects {
        let subject = Subject::obtain(name)?;
        let report = mutare.run(&subject, options.workload.jobs, &[])?.report;
        let drawn = draw(&report, options, seed);
        eprintln!("{subject}: testing {} plain edits", drawn.len());
        let found = check(&subject, &drawn, options.workload.jobs)?;
        table.row([&subject, &seed, &report.attempted().count(), &drawn.len(), &found.len()]);
        disagreements.extend(found.into_iter().map(|(mutant, ruling)| (name, mutant, ruling)));
    }
    if disagreements.is_empty() {
        return Ok(Check::Passed);
    }
    let table = Table::start(["Subject", "Mutant", "mutare", "Plain edit", "Evidence"]);
    for (subject, mutant, Ruling { outcome, evidence }) in disagreements {
        let (verdict, outcome) = (format!("{:?}", mutant.verdict), format!("{outcome:?}"));
        table.row([subject, &mutant, &verdict, &outcome, &evidence]);
    }
    Ok(Check::Failed)
}

fn draw<'a>(report: &'a Report, options: &Options, seed: u64) -> Vec<&'a Mutant> {
    let is_wanted = |mutant: &&Mutant| options.verdict.is_none_or(|it| it == mutant.verdict);
    let mut drawn: Vec<_> = report.attempted().filter(is_wanted).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut drawn);
    let default = if options.verdict.is_some() { drawn.len() } else { DEFAULT_SAMPLE };
    drawn.truncate(options.sample.map_or(default, NonZero::get));
    drawn
}

/// The mutants on which the referees disagree with the report, in the order of the source.
pub(super) fn check(
    subject: &Subject,
    drawn: &[&Mutant],
    jobs: NonZero<u32>,
) -> Result<Vec<(Mutant, Ruling)>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut referee = Referee::new(subject)?;
        let mut found = Vec::new();
        while let Some(&mutant) = drawn.get(next.fetch_add(1, Ordering::Relaxed)) {
            let ruling = referee.rule(mutant)?;
            if !ruling.outcome.agrees_with(mutant.verdict) {
                eprintln!("{subject}: disagreement on {}", printable_inline(&mutant.to_string()));
                found.push((mutant.clone(), ruling));
            }
        }
        Ok(found)
    };
    let mut by_job: Vec<Result<_>> = (0..jobs.get()).map(|_| Ok(Vec::new())).collect();
    thread::scope(|scope| {
        for found in &mut by_job {
            scope.spawn(|| *found = work());
        }
    });
    let by_job = by_job.into_iter().collect::<Result<Vec<_>>>()?;
    let mut found: Vec<_> = by_job.into_iter().flatten().collect();
    found.sort_by_key(|(mutant, _)| (mutant.file.clone(), mutant.start));
    Ok(found)
}
