//! One build and one probe, made into a plan.

use std::cell::Cell;
use std::time::Duration;

use mutare_checkout::Checkout;
use mutare_language::Shortcut;
use mutare_runner::{JobPool, Progress};
use mutare_schema::{Plan, Sighting};

use crate::baseline::Baseline;
use crate::nearest::nearest_tests;
use crate::reuse::{EarlierRun, PlanRecord, Reuse};
use crate::routing::{self, Routing};
use crate::{PlanError, access_warnings, empty_plan};

pub struct Planned {
    /// With all mutants in one shard.
    pub plan: Plan,
    /// Kept so that this process need not build again. `None` if no test has to run.
    pub pool: Option<JobPool>,
    /// `None` if the run leaves no evidence.
    pub record: Option<PlanRecord>,
    pub build_time: Duration,
}

impl Planned {
    /// For a plan that was made before, or that takes no build.
    pub fn of(plan: Plan) -> Self {
        Self { plan, pool: None, record: None, build_time: Duration::ZERO }
    }
}

/// `earlier` has the latest run first. Without it, nothing is taken over and no evidence is kept.
pub fn plan(
    checkout: &Checkout,
    earlier: Option<&[EarlierRun]>,
    jobs: usize,
    progress: &dyn Progress,
) -> Result<Planned, PlanError> {
    let map = &checkout.manifest.map;
    if let Some(plan) = empty_plan::plan_without_building(checkout) {
        return Ok(Planned::of(plan));
    }
    let reuse = earlier.map(|earlier| Reuse::new(checkout, earlier));
    let reuse = reuse.as_ref();
    if let Some((plan, record)) = reuse.and_then(Reuse::without_building) {
        return Ok(Planned { record: Some(record), ..Planned::of(plan) });
    }
    let baseline = Baseline { checkout, reuse, jobs, progress, build_time: Cell::default() };
    let (pool, mut probe) = baseline.establish()?;
    for probed in &mut probe.tests {
        probed.test.trace = probed.test.trace.filter(|_| !probed.test.varies);
        probed.trace.alike.retain(|_| checkout.context.shortcuts.has(Shortcut::SameValues));
    }
    access_warnings::warn(checkout, &probe.tests);
    let mut points = routing::sightings(&pool.output, &probe);
    points.resize(map.point_count(), Sighting::NotInstrumented);
    let routing = routing::route(&pool.output, &probe, map.mutants.len());
    let nearest = nearest_tests(&probe, &routing);
    let Routing { routes, reach, alike } = routing;
    let mut plan = Plan {
        run: checkout.identities.run,
        build: None,
        nearest,
        leads: Vec::new(),
        tests: probe.tests.iter().map(|probed| probed.test.clone()).collect(),
        alike,
        reach,
        routes,
        points,
        shards: vec![map.ordinals().collect()],
        layout: pool.output.layout.clone(),
    };
    let record = reuse.map(|it| it.apply(&mut plan, &pool.output, &probe.tests));
    Ok(Planned { plan, pool: Some(pool), record, build_time: baseline.build_time.get() })
}
