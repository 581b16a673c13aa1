//! Whether an unconfigured run works on much-used crates, and agrees with plain edits there.

use std::num::NonZero;

use anyhow::{Context, Result, ensure};
use mutare_sandbox::{End, Limits};
use mutare_schema::{Exit, printable};

use super::Check;
use crate::mutare::Mutare;
use crate::process;
use crate::referee::Referee;
use crate::report::{Mutant, Report, Verdict};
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
    let table = Table::start(["Subject", "Result", "Measured", "Checked", "Disagreements"]);
    let (mut tried, mut ran, mut disagreements) = (0, 0, 0);
    for name in subjects {
        let ready = Subject::obtain(name).and_then(|it| Ok((Referee::new(&it)?, it)));
        let Ok((mut referee, subject)) = ready.inspect_err(|error| explain(name, error)) else {
            table.row([&name, &"`cargo test` fails", &"", &"", &""]);
            continue;
        };
        if !referee.has_tests {
            table.row([&name, &"has no tests", &"", &"", &""]);
            continue;
        }
        tried += 1;
        let mut random = fastrand::Rng::with_seed(options.seed);
        let measured = measure(mutare, &subject, options, &mut random);
        let Ok(mut sample) = measured.inspect_err(|error| explain(name, error)) else {
            table.row([&name, &"mutare fails", &"", &"", &""]);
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
        table.row([&name, &"runs", &sample.len(), &checked.len(), &wrong]);
        (ran, disagreements) = (ran + 1, disagreements + wrong);
    }
    println!("\n{ran} of {tried} run, with {disagreements} disagreements");
    let has_passed = ran * 100 >= tried * LEAST_PERCENT && disagreements == 0;
    Ok(if has_passed { Check::Passed } else { Check::Failed })
}

/// The mutants of one random shard that are not excluded. A shard builds and probes all of a crate.
fn measure(
    mutare: &Mutare,
    subject: &Subject,
    options: &Options,
    random: &mut fastrand::Rng,
) -> Result<Vec<Mutant>> {
    let checkout = subject.checkout()?;
    let listed =
        process::stdout(process::command(mutare.path(), checkout.root()).args(["list", "--json"]))?;
    let listed: serde_json::Value = serde_json::from_slice(&listed)?;
    let count = listed["mutants"].as_array().context("the list has no mutants")?.len();
    let shards = count.div_ceil(options.sample.get()).max(1);
    let (index, folder) = (random.usize(..shards), checkout.scratch("corpus")?);
    let mut run = mutare.cold("run", &checkout, options.jobs);
    run.args(["--shard", &format!("{}/{shards}", index + 1), "--out", folder.as_str()]);
    process::time(&mut run)?;

    let mut reduce = process::command(mutare.reducer(), &folder);
    let reduced =
        process::process_group()?.run(reduce.args(["store", "--out", "."]), Limits::default())?;
    let has_a_report = [Exit::Success, Exit::Incomplete]
        .map(|it| End::Exited(it.code().into()))
        .contains(&reduced.end);
    ensure!(has_a_report, process::failure(&reduce, &reduced));
    let of_shard = Report::read(&folder)?.mutants.into_iter().skip(index).step_by(shards);
    let sample: Vec<_> = of_shard.filter(|it| it.verdict != Verdict::Excluded).collect();
    let unmeasured = sample.iter().filter(|it| it.verdict == Verdict::Unmeasured).count();
    ensure!(unmeasured == 0, "{unmeasured} mutants of the sample are unmeasured");
    Ok(sample)
}

fn explain(name: &str, error: &anyhow::Error) {
    eprintln!("{}", printable(&format!("{name}: {error:#}")));
}
