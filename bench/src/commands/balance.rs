use std::collections::HashMap;
use std::num::NonZero;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mutare_schema::{AttemptId, Ordinal, Plan, Shard};
use mutare_store::Store;

use super::Check;
use crate::mutare::Mutare;
use crate::process;
use crate::subject::{Checkout, Subject};
use crate::table::Table;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(required = true, value_name = "SUBJECT")]
    subjects: Vec<String>,
    #[arg(long, default_value = "16")]
    shards: NonZero<u32>,
    #[arg(long, default_value = "2")]
    jobs: NonZero<u32>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let table =
        Table::start(["Subject", "Split", "Shards", "Mean s", "Slowest s", "Over the mean"]);
    for subject in &options.subjects {
        let subject = Subject::obtain(subject)?;
        let (plan, times) = measure(mutare, &subject.checkout()?, options)?;
        let count = options.shards.get();
        let matrix =
            Shard::all(count).map(|it| it.matrix_attempts(times.len()).collect()).collect();
        for (split, shards) in [("run --shard", matrix), ("plan", plan.shards)] {
            let cost = |shard: &Vec<Ordinal>| shard.iter().map(|it| times[it.index()]).sum();
            let slowest: Duration = shards.iter().map(cost).max().unwrap_or_default();
            let mean = times.iter().sum::<Duration>() / count;
            let excess = format!("{:.1}%", (slowest.div_duration_f64(mean) - 1.0) * 100.0);
            let [mean, slowest] = [mean, slowest].map(|it| format!("{:.3}", it.as_secs_f64()));
            table.row([&subject, &split, &count, &mean, &slowest, &excess]);
        }
    }
    Ok(Check::Passed)
}

/// A plan, and how long each attempt then took in a run that was not split, so that the machine's
/// drift falls on every shard alike.
fn measure(
    mutare: &Mutare,
    checkout: &Checkout,
    options: &Options,
) -> Result<(Plan, Vec<Duration>)> {
    eprintln!("mutare plan --shards {}, then mutare run", options.shards);
    let store = checkout.scratch("store")?;
    let command = |verb| {
        let mut command = mutare.cold(verb, checkout, options.jobs);
        command.args(["--store", store.as_str()]);
        command
    };
    process::time(command("plan").args(["--shards", &options.shards.to_string()]))?;
    process::time(command("run").args(["--out", checkout.scratch("out")?.as_str()]))?;

    let store = Store::open(store.as_str())?;
    let run = store.runs()?.pop().context("the store holds no run")?;
    let plan = store
        .plans(run)?
        .into_iter()
        .max_by_key(|plan| plan.shards.len())
        .context("the store holds no plan")?;
    let manifest = store.manifest(run)?;
    plan.check(&manifest)?;
    let notes = store.notes(run)?.into_iter().flat_map(|notes| notes.attempts);
    let micros: HashMap<_, _> = notes.map(|note| (note.attempt, note.micros)).collect();
    ensure!(!micros.is_empty(), "the work left no notes");
    // What the build or the probe settled has no note, and costs a worker nothing.
    let times = (manifest.map.mutants.iter())
        .map(|mutant| micros.get(&AttemptId::new(run, mutant.id)).copied().unwrap_or(0))
        .map(Duration::from_micros)
        .collect();
    Ok((plan, times))
}
