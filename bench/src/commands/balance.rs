//! A plan's slowest shard against its mean.

use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8Path;
use mutare_schema::{Ordinal, Plan, Shard};

use super::{Check, Workload};
use crate::mutare::Mutare;
use crate::planned::PlannedRun;
use crate::process;
use crate::subject::{Checkout, Subject};
use crate::table::Table;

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
    let planned = PlannedRun::read(planned.as_str())?;
    let mut stores = Vec::new();
    for number in 0..RUNS {
        let store = checkout.scratch(&format!("store-{number}"))?;
        planned.put_in(&store)?;
        process::time(command("run", &store).args(["--out", checkout.scratch("out")?.as_str()]))?;
        stores.push(store);
    }
    let times = planned.times(&stores)?.into_iter().map(Option::unwrap_or_default).collect();
    Ok((planned.plan, times))
}
