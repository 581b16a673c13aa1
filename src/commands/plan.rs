//! `mutare plan`.

use mutare_coordinator::{Shards, reshard};
use mutare_schema::Exit;
use mutare_store::Store;
use mutare_worker::WorkError;

use crate::arguments::Plan;
use crate::console::Console;
use crate::error::CliError;
use crate::output;
use crate::project::{Project, finest, folder_of};

pub(super) fn plan(arguments: &Plan, console: &Console) -> Result<Exit, CliError> {
    let store = Store::open(&arguments.store)?;
    let project = Project::read(&arguments.subject, folder_of(&store).as_slice())?;
    let checkout = project.check_out(&arguments.machine)?;
    let (run, map) = (checkout.identities.run, &checkout.manifest.map);

    // Splitting the same probe again gives the same plan, so a repeated job keeps its claims.
    let earlier = finest(store.plans(run)?);
    let earlier_shards = earlier.as_ref().map_or(0, |plan| plan.shards.len());
    let mut plan = match earlier {
        Some(plan) => plan,
        None => project.plan(&checkout, &arguments.machine, console)?.0,
    };
    plan.check_for(run, map).map_err(WorkError::from)?;
    reshard(&mut plan, map, arguments.shards.map_or(Shards::ByCost, Shards::Exactly));
    project.publish(&checkout, &plan, &store)?;

    console.clear();
    tracing::info!(
        "planned {} mutants in {} shards in {store}",
        map.mutants.len(),
        plan.shards.len()
    );
    if earlier_shards > plan.shards.len() {
        tracing::warn!("workers that claim shards keep to the earlier plan of {earlier_shards}");
    }
    output::print(|stdout| writeln!(stdout, "{run}"))?;
    Ok(Exit::Success)
}
