//! Whether an unconfigured run works on much-used crates, and agrees with plain edits there.

use std::num::NonZero;

use anyhow::{Context, Result, ensure};
use mutare_schema::{MAX_SHARDS, printable};

use super::Check;
use crate::mutare::{Mutare, Run};
use crate::process;
use crate::referee::Referee;
use crate::report::{Mutant, Verdict};
use crate::subject::Subject;
use crate::table::Table;

const CRATES: &str = include_str!("corpus.txt");
/// How many mutants of a sample the referee checks.
const CHECKED: usize = 5;
const LEAST_PERCENT: usize = 98;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// [default: the hundred of corpus.txt]
    #[arg(value_name = "SUBJECT")]
    subjects: Vec<String>,
    #[arg(long, default_value = "2")]
    jobs: NonZero<u32>,
    /// About how many mutants of each crate to measure
    #[arg(long, default_value = "15")]
    sample: NonZero<usize>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let named = options.subjects.iter().map(String::as_str);
    let subjects = named.chain(CRATES.lines().filter(|_| options.subjects.is_empty()));
    let table =
        Table::start(["Subject", "Result", "Measured", "Unmeasured", "Checked", "Disagreements"]);
    let (mut tried, mut ran, mut disagreements) = (0, 0, 0);
    for name in subjects {
        let ready = Subject::obtain(name).and_then(|it| Ok((Referee::new(&it)?, it)));
        let Ok((mut referee, subject)) = ready.inspect_err(|error| explain(name, error)) else {
            table.row([&name, &"`cargo test` fails", &"", &"", &"", &""]);
            continue;
        };
        if !referee.has_tests {
            table.row([&name, &"has no tests", &"", &"", &"", &""]);
            continue;
        }
        tried += 1;
        let mut random = fastrand::Rng::with_seed(options.seed);
        let measured = sample(mutare, &subject, options, &mut random);
        let Ok(Sample { measured: mut sample, unmeasured }) =
            measured.inspect_err(|error| explain(name, error))
        else {
            table.row([&name, &"mutare fails", &"", &"", &"", &""]);
            continue;
        };
        random.shuffle(&mut sample);
        let (checked, mut wrong) = (&sample[..CHECKED.min(sample.len())], 0);
        for mutant in checked {
            let ruling = referee.rule(mutant)?;
            if !ruling.outcome.agrees_with(mutant.verdict) {
                let (verdict, outcome) = (mutant.verdict, ruling.outcome);
                eprintln!(
                    "{}",
                    printable(&format!(
                        "{name}: {mutant} is {verdict:?}, but {outcome:?}: {}",
                        ruling.evidence
                    ))
                );
                wrong += 1;
            }
        }
        table.row([&name, &"runs", &sample.len(), &unmeasured, &checked.len(), &wrong]);
        (ran, disagreements) = (ran + 1, disagreements + wrong);
    }
    println!("\n{ran} of {tried} run, with {disagreements} disagreements");
    let has_passed = ran * 100 >= tried * LEAST_PERCENT && disagreements == 0;
    Ok(if has_passed { Check::Passed } else { Check::Failed })
}

struct Sample {
    measured: Vec<Mutant>,
    /// Only tests that vary stand in the way of these.
    unmeasured: usize,
}

/// Takes a larger one if too many of its mutants are excluded, as code for other platforms is.
fn sample(
    mutare: &Mutare,
    subject: &Subject,
    options: &Options,
    random: &mut fastrand::Rng,
) -> Result<Sample> {
    let checkout = subject.checkout()?;
    let mut list = process::command(mutare.path(), checkout.root());
    let listed: serde_json::Value =
        serde_json::from_slice(&process::stdout(list.args(["list", "--json"]))?)?;
    let count = listed["mutants"].as_array().context("the list has no mutants")?.len();
    let mut shards = count.div_ceil(options.sample.get()).clamp(1, MAX_SHARDS as usize);
    loop {
        let sample = measure_a_shard(mutare, subject, options, random.usize(..shards), shards)?;
        if sample.measured.len() >= CHECKED || shards == 1 {
            return Ok(sample);
        }
        shards = shards.div_ceil(2 * CHECKED / sample.measured.len().max(1));
    }
}

/// A shard builds and probes all of a crate.
fn measure_a_shard(
    mutare: &Mutare,
    subject: &Subject,
    options: &Options,
    index: usize,
    shards: usize,
) -> Result<Sample> {
    let Run { report, notes, .. } = mutare.run_shard(subject, options.jobs, index, shards)?;
    let (unmeasured, measured): (Vec<_>, Vec<_>) = (report.mutants.into_iter())
        .filter(|it| it.verdict != Verdict::Excluded)
        .partition(|it| it.verdict == Verdict::Unmeasured);
    let explained = notes.iter().filter(|it| it.doubt.is_some() && !it.flaky.is_empty()).count();
    let doubts = Vec::from_iter(notes.iter().filter_map(|it| it.doubt.as_deref())).join("\n");
    ensure!(unmeasured.len() <= explained, "mutants are unmeasured, and no test varies:\n{doubts}");
    Ok(Sample { measured, unmeasured: unmeasured.len() })
}

fn explain(name: &str, error: &anyhow::Error) {
    eprintln!("{}", printable(&format!("{name}: {error:#}")));
}
