//! One build and one probe, made into a plan.

use std::collections::{BTreeMap, BTreeSet};

use mutare_checkout::Checkout;
use mutare_language::{Metamutant, Shortcut};
use mutare_runner::Progress;
use mutare_schema::{Ordinal, Plan, Route, Sighting, Verdict};

use crate::baseline::Baseline;
use crate::probe::Probed;
use crate::reach::ReachSets;
use crate::{OutsideInputs, PlanError, access_warnings, empty_plan};

pub struct Planned {
    /// It has one shard.
    pub plan: Plan,
    /// So that this process need not build again. `None` if no test has to run.
    pub metamutant: Option<Metamutant>,
    pub outside_inputs: OutsideInputs,
}

pub fn plan(
    checkout: &Checkout,
    jobs: usize,
    progress: &dyn Progress,
) -> Result<Planned, PlanError> {
    if let Some(plan) = empty_plan::plan_without_building(checkout) {
        let outside_inputs = OutsideInputs::of(checkout.sandbox.path(), &[]);
        return Ok(Planned { plan, metamutant: None, outside_inputs });
    }
    let map = &checkout.manifest.map;
    let (metamutant, mut probed) = Baseline { checkout, jobs, progress }.establish()?;
    let mut alike = BTreeMap::<Ordinal, u32>::new();
    for Probed { test, reached, .. } in &mut probed {
        test.trace = test.trace.filter(|_| !test.varies);
        if let Some(reached) = reached {
            if checkout.context.shortcuts.has(Shortcut::SameValues) && !test.varies {
                let unmoved = metamutant.suite.alike(&test.name);
                reached.retain(|mutant| unmoved.binary_search(mutant).is_err());
                unmoved.into_iter().for_each(|mutant| *alike.entry(mutant).or_default() += 1);
            }
            reached.extend(metamutant.suite.shared_hits(&test.name));
            reached.sort();
            reached.dedup();
        }
    }

    access_warnings::warn(checkout, &probed);
    let accesses: Vec<_> = probed.iter().map(|it| &it.accesses).collect();
    let outside_inputs = OutsideInputs::of(checkout.sandbox.path(), &accesses);
    let tests: Vec<_> = probed.iter().map(|probed| &probed.test).collect();
    let is_marked = !metamutant.layout.untouched;
    let mut points = if is_marked { metamutant.suite.sightings(&tests) } else { Vec::new() };
    points.resize(map.point_count(), Sighting::NotInstrumented);

    let strays: BTreeSet<Ordinal> = metamutant.suite.stray_hits()?.into_iter().collect();
    if !strays.is_empty() {
        tracing::warn!(
            "{} mutants are reached by a process that has left both its test's environment and its \
             process group; no switch works there, so they are unmeasured unless another test kills them",
            strays.len()
        );
    }

    let mut reach = ReachSets::of(&probed, map.mutants.len());
    let route = |mutant| match metamutant.settled.get(&mutant) {
        Some(verdict) => Route::Settled(*verdict),
        None if strays.contains(&mutant) => Route::KillOnly(reach.position(mutant)),
        None if reach.is_empty(mutant) && !alike.contains_key(&mutant) => {
            Route::Settled(Verdict::NoCoverage)
        }
        None => Route::Tests(reach.position(mutant)),
    };
    let routes = map.ordinals().map(route).collect();
    let plan = Plan {
        run: checkout.identities.run,
        leads: Vec::new(),
        tests: probed.into_iter().map(|probed| probed.test).collect(),
        alike: alike.into_iter().collect(),
        reach: reach.into_sets(),
        routes,
        points,
        shards: vec![map.ordinals().collect()],
        layout: metamutant.layout.clone(),
    };
    Ok(Planned { plan, metamutant: Some(metamutant), outside_inputs })
}
