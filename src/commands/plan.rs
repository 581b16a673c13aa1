//! `mutare plan`.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mutare_checkout::Checkout;
use mutare_coordinator::{PastTimes, Planned, Shards, reshard, scout};
use mutare_reducer::count;
use mutare_schema::{AttemptId, Exit, MAX_SHARDS, Map, Plan, RunId};
use mutare_store::Store;
use mutare_worker::WorkError;

use crate::console::Console;
use crate::error::CliError;
use crate::options::{Machine, Subject};
use crate::output;
use crate::project::{Project, folder_of};

/// Every worker waits for the plan, so scouting for longer than a shard takes cannot pay.
const LONGEST_SCOUTING: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    machine: Machine,
    /// A folder, or a file://, s3://, gs:// or az:// URL
    #[arg(long, value_name = "URL")]
    store: String,
    /// How many shards [default: by the cost of the run]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SHARDS)))]
    shards: Option<u32>,
    /// Balance the shards by how long each mutant took in the earlier runs of this store
    #[arg(long, value_name = "URL")]
    times_from: Option<String>,
}

pub(super) fn plan(arguments: &Arguments, console: &Console) -> Result<Exit, CliError> {
    let store = Store::open(&arguments.store)?;
    let project = Project::read(&arguments.subject, folder_of(&store).as_slice())?;
    let checkout = project.check_out(&arguments.machine)?;
    let (run, map) = (checkout.identities.run, &checkout.manifest.map);

    let past = arguments.times_from.as_deref().map(|it| past_times(it, run, map)).transpose()?;

    // Splitting the same probe again gives the same plan, so a repeated job keeps its claims.
    let earlier = Plan::to_follow(store.plans(run)?);
    let earlier_shards = earlier.as_ref().map_or(0, |plan| plan.shards.len());
    let mut plan = match earlier {
        Some(plan) => plan,
        None => plan_and_scout(&project, &checkout, &arguments.machine, console)?,
    };
    plan.check_for(run, map).map_err(WorkError::from)?;
    reshard(
        &mut plan,
        map,
        arguments.shards.map_or(Shards::ByCost, Shards::Exactly),
        &past.unwrap_or_default(),
    );
    project.publish(&checkout, &plan, &store)?;

    console.clear();
    let (mutants, shards) = (count(map.mutants.len(), "mutant"), count(plan.shards.len(), "shard"));
    tracing::info!("planned {mutants} in {shards} in {store}");
    if earlier_shards > plan.shards.len() {
        tracing::warn!("workers that claim shards keep to the earlier plan of {earlier_shards}");
    }
    output::print(|stdout| writeln!(stdout, "{run}"))?;
    Ok(Exit::Success)
}

fn plan_and_scout(
    project: &Project,
    checkout: &Checkout,
    machine: &Machine,
    console: &Console,
) -> Result<Plan, CliError> {
    let started = Instant::now();
    let Planned { mut plan, metamutant: built, .. } = project.plan(checkout, machine, console)?;
    let time = started.elapsed().min(LONGEST_SCOUTING);
    if let Some(built) = &built {
        plan.leads = scout(&checkout.manifest, &plan, built, machine.jobs(), time, console)
            .map_err(mutare_coordinator::PlanError::from)?;
    }
    Ok(plan)
}

/// A mutant keeps its id across edits elsewhere, so most of an earlier commit's times still apply.
/// This run's own are left out, or planning again would give another plan.
fn past_times(location: &str, this_run: RunId, map: &Map) -> Result<PastTimes, CliError> {
    let (store, mut past) = (Store::open(location)?, PastTimes::new());
    for run in store.runs()?.into_iter().filter(|run| *run != this_run) {
        let notes = store.notes(run)?.into_iter().flat_map(|notes| notes.attempts);
        let micros: HashMap<_, _> = notes.map(|note| (note.attempt, note.micros)).collect();
        let ids = map.mutants.iter().map(|mutant| mutant.id);
        past.extend(ids.filter_map(|id| Some((id, *micros.get(&AttemptId::new(run, id))?))));
    }
    tracing::info!("{store} has the times of {} of the {} mutants", past.len(), map.mutants.len());
    Ok(past)
}
