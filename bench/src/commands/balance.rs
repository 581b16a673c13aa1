//! A plan's slowest shard against its mean.

use std::collections::HashMap;
use std::num::NonZero;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use mutare_schema::{AttemptId, Ordinal, Plan, Shard};
use mutare_store::Store;

use super::{Check, Workload};
use crate::mutare::Mutare;
use crate::process;
use crate::subject::{Checkout, Subject};
use crate::table::{Table, median};

const RUNS: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    workload: Workload,
    #[arg(long, default_value = "16")]
    shards: NonZero<u32>,
}

pub(crate) fn run(mutare: &Mutare, options: &Options) -> Result<Check> {
    let table =
        Table::start(["Subject", "Split", "Shards", "Mean s", "Slowest s", "Over the mean"]);
    for subject in &options.workload.subjects {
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

/// A plan, and the median time of each attempt in runs that followed it and were not split, so
/// that the machine's drift falls on every shard alike.
fn measure(
    mutare: &Mutare,
    checkout: &Checkout,
    options: &Options,
) -> Result<(Plan, Vec<Duration>)> {
    eprintln!("mutare plan --shards {}, then mutare run {RUNS} times", options.shards);
    let command = |verb, store: &Utf8Path| {
        let mut command = mutare.cold(verb, checkout, options.workload.jobs);
        command.args(["--store", store.as_str()]);
        command
    };
    let planned = checkout.scratch("planned")?;
    process::time(command("plan", &planned).args(["--shards", &options.shards.to_string()]))?;
    let planned = Store::open(planned.as_str())?;
    let run = planned.runs()?.pop().context("the store holds no run")?;
    let plan = planned.plans(run)?.pop().context("the store holds no plan")?;
    let manifest = planned.manifest(run)?;
    plan.check_for(run, &manifest.map)?;

    let mut noted = HashMap::<_, Vec<_>>::new();
    for number in 0..RUNS {
        let folder = checkout.scratch(&format!("store-{number}"))?;
        let store = Store::open(folder.as_str())?;
        store.put_run(&manifest, &plan)?;
        process::time(command("run", &folder).args(["--out", checkout.scratch("out")?.as_str()]))?;
        for note in store.notes(run)?.into_iter().flat_map(|notes| notes.attempts) {
            noted.entry(note.attempt).or_default().push(Duration::from_micros(note.micros));
        }
    }
    ensure!(!noted.is_empty(), "the work left no notes");
    // What the build or the probe settled has no note, and costs a worker nothing.
    let attempts = manifest.map.mutants.iter().map(|mutant| AttemptId::new(run, mutant.id));
    let times = attempts.map(|it| median(noted.remove(&it).unwrap_or_default())).collect();
    Ok((plan, times))
}
