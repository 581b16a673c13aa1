//! `mutare plan`.

use std::time::Instant;

use mutare_checkout::{BuildUse, Host};
use mutare_coordinator::{Planned, Shards, past_times, publish_bundle, reshard, scout};
use mutare_language::Workers;
use mutare_reducer::count;
use mutare_schema::{Exit, MAX_SHARDS, Plan};
use mutare_store::Store;
use mutare_worker::WorkError;

use crate::console::Console;
use crate::error::CliError;
use crate::options::{Machine, Subject};
use crate::output;
use crate::project::{Project, folder_of};
use crate::reuse::ReuseFrom;
use crate::sandbox_store::SandboxStore;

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
    /// Also publish the built tests, for `mutare work --bundle`
    #[arg(long)]
    bundle: bool,
    #[command(flatten)]
    reuse_from: ReuseFrom,
}

pub(super) fn plan(arguments: &Arguments, console: &Console) -> Result<Exit, CliError> {
    arguments.machine.measure(|machine| plan_on(machine, arguments, console))
}

fn plan_on(machine: &Machine, arguments: &Arguments, console: &Console) -> Result<Exit, CliError> {
    let store = Store::open(&arguments.store)?;
    let reuse_from = arguments.reuse_from.open()?;
    let own = Vec::from_iter([&store].into_iter().chain(&reuse_from).filter_map(folder_of));
    let project = Project::read(&arguments.subject, &own)?;
    let build_use = if arguments.bundle { BuildUse::Bundled } else { BuildUse::Here };
    let checkout = project.check_out(&Host { build_use, ..machine.host(Workers::One)? })?;
    let (run, map) = (checkout.identities.run, &checkout.manifest.map);

    let earlier_runs = arguments.times_from.as_deref().map(Store::open).transpose()?;
    let past = earlier_runs.map(|it| past_times(&it, run, map)).transpose()?.unwrap_or_default();

    // Splitting the same probe again gives the same plan, so a repeated job keeps its claims.
    let earlier = Plan::to_follow(store.plans(run)?);
    let earlier_shards = earlier.as_ref().map_or(0, |plan| plan.shards.len());
    let mut planned = match earlier {
        Some(plan) => Planned::of(plan),
        None => {
            let kept = SandboxStore::open(&checkout, &project.detected)?;
            let earlier = Project::earlier_runs(&checkout, &kept, reuse_from.as_ref())?;
            let started = Instant::now();
            let mut planned = project.plan(&checkout, &earlier, machine, console)?;
            let build = Some(planned.build_time).filter(|_| arguments.bundle);
            planned.plan.build = build.map(|it| it.as_micros() as u64);
            scout(&checkout.manifest, &mut planned, started.elapsed(), console)?;
            planned
        }
    };
    planned.plan.check_for(run, map).map_err(WorkError::from)?;
    let shards = arguments.shards.map_or(Shards::ByCost, Shards::Exactly);
    reshard(&mut planned.plan, map, shards, &past);
    if arguments.bundle {
        // Before the plan, which waiting workers start on.
        project.keep_out_of_git(&store)?;
        publish_bundle(&checkout, &planned, &store, console)?;
    }
    project.publish(&checkout, &planned, &store)?;

    let plan = planned.plan;
    console.clear();
    let (mutants, shards) = (count(map.mutants.len(), "mutant"), count(plan.shards.len(), "shard"));
    tracing::info!("planned {mutants} in {shards} in {store}");
    if earlier_shards > plan.shards.len() {
        tracing::warn!("workers that claim shards keep to the earlier plan of {earlier_shards}");
    }
    output::print(|stdout| writeln!(stdout, "{run}"))?;
    Ok(Exit::Success)
}
