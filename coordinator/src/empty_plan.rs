//! The plan of a run that has nothing to measure.

use mutare_checkout::Checkout;
use mutare_schema::{Layout, Plan, Route, Verdict};

/// `Some` when a diff or a list of mutants leaves nothing that needs a build.
pub(crate) fn plan_without_building(checkout: &Checkout) -> Option<Plan> {
    let manifest = Some(&checkout.manifest)
        .filter(|manifest| manifest.policy.is_scoped() && manifest.map.points.is_empty())?;
    let settle = |mutant| Some(Route::Settled(Verdict::Excluded(manifest.excludes(mutant)?)));
    let routes = manifest.map.mutants.iter().map(settle).collect::<Option<_>>()?;
    tracing::info!("nothing in scope needs measuring, so nothing is built or tested");
    Some(Plan {
        alike: Vec::new(),
        nearest: Vec::new(),
        run: checkout.identities.run,
        build: None,
        leads: Vec::new(),
        reach: Vec::new(),
        tests: Vec::new(),
        layout: Layout::default(),
        points: Vec::new(),
        routes,
        shards: vec![manifest.map.ordinals().collect()],
    })
}
