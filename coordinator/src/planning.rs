//! One build and one probe, made into a plan.

use mutare_checkout::Checkout;
use mutare_language::Shortcut;
use mutare_runner::{JobPool, Progress};
use mutare_schema::{Plan, Sighting};

use crate::baseline::Baseline;
use crate::routing::{self, Routing};
use crate::{OutsideInputs, PlanError, access_warnings, empty_plan};

pub struct Planned {
    /// With all mutants in one shard.
    pub plan: Plan,
    /// Kept so that this process need not build again. `None` if no test has to run.
    pub pool: Option<JobPool>,
    pub outside_inputs: OutsideInputs,
}

pub fn plan(
    checkout: &Checkout,
    jobs: usize,
    progress: &dyn Progress,
) -> Result<Planned, PlanError> {
    let (map, sandbox) = (&checkout.manifest.map, checkout.sandbox.path());
    if let Some(plan) = empty_plan::plan_without_building(checkout) {
        return Ok(Planned { plan, pool: None, outside_inputs: OutsideInputs::of(sandbox, &[]) });
    }
    let (pool, mut probe) = Baseline { checkout, jobs, progress }.establish()?;
    for probed in &mut probe.tests {
        probed.test.trace = probed.test.trace.filter(|_| !probed.test.varies);
        probed.trace.alike.retain(|_| checkout.context.shortcuts.has(Shortcut::SameValues));
    }
    access_warnings::warn(checkout, &probe.tests);
    let accesses: Vec<_> = probe.tests.iter().map(|it| &it.accesses).collect();
    let outside_inputs = OutsideInputs::of(sandbox, &accesses);
    let mut points = routing::sightings(&pool.output, &probe);
    points.resize(map.point_count(), Sighting::NotInstrumented);
    let Routing { routes, reach, alike } = routing::route(&pool.output, &probe, map.mutants.len());
    let plan = Plan {
        run: checkout.identities.run,
        leads: Vec::new(),
        tests: probe.tests.into_iter().map(|probed| probed.test).collect(),
        alike,
        reach,
        routes,
        points,
        shards: vec![map.ordinals().collect()],
        layout: pool.output.layout.clone(),
    };
    Ok(Planned { plan, pool: Some(pool), outside_inputs })
}
