//! What a plan's attempts are expected to cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mutare_schema::{Map, Ordinal, Plan, RelPath, Route};

/// A day. Times come from a store, and their sum must not overflow.
pub(crate) const LONGEST_MICROS: u64 = 86_400_000_000;
/// A rough price for a mutant that is a plain edit, good enough to deal edits out evenly.
const MICROS_A_BUILD: u64 = 1_000_000;
/// About this many edits are built in the time of a whole build.
const EDITS_A_BUILD: u64 = 10;
/// A shorter run is over before anyone could act on its costs.
const NOTICEABLE_MICROS: u64 = 30_000_000;
const FEW_ITEMS: usize = 5;

#[derive(Debug, PartialEq, Eq)]
pub struct CostlyItem<'a> {
    pub file: &'a RelPath,
    pub item: &'a str,
    /// Of the whole run's expected time.
    pub percent: u64,
}

/// The few items that are expected to take most of a long run, dearest first. Empty if its time is
/// spread wider.
pub fn costly_items<'a>(plan: &Plan, map: &'a Map) -> Vec<CostlyItem<'a>> {
    let mut by_item = BTreeMap::<_, u64>::new();
    for (mutant, micros) in map.mutants.iter().zip(estimates(plan)) {
        *by_item.entry((&mutant.file, mutant.item.as_str())).or_default() += micros;
    }
    let total: u64 = by_item.values().sum();
    let mut items = Vec::from_iter(by_item);
    items.sort_by_key(|(_, micros)| Reverse(*micros));
    let (mut costly, mut sum) = (Vec::new(), 0);
    for ((file, item), micros) in items.into_iter().take(FEW_ITEMS) {
        costly.push(CostlyItem { file, item, percent: micros / total.div_ceil(100) });
        sum += micros;
        if sum > total / 2 {
            return if total < NOTICEABLE_MICROS { Vec::new() } else { costly };
        }
    }
    Vec::new()
}

/// The expected microseconds of each attempt: a kill runs one test three times, and about one
/// mutant in four survives and runs them all.
pub(crate) fn estimates(plan: &Plan) -> Vec<u64> {
    let of_reach = plan.reach.iter().map(|tests| {
        let micros = || tests.iter().map(|test| plan.tests[test.index()].micros);
        let all = micros().fold(0, u64::saturating_add);
        micros().min().unwrap_or(0).saturating_mul(3).saturating_add(all / 4)
    });
    let of_reach: Vec<u64> = of_reach.collect();
    let of_an_edit =
        (plan.build.unwrap_or(0) / EDITS_A_BUILD).clamp(MICROS_A_BUILD, LONGEST_MICROS);
    let of_route = |(mutant, route): (Ordinal, &Route)| match route {
        Route::Settled(_) => 1,
        Route::Tests(reach) | Route::KillOnly(reach) => {
            let build = if plan.needs_a_build(mutant) { of_an_edit } else { 0 };
            of_reach[reach.index()].clamp(1, LONGEST_MICROS) + build
        }
    };
    (0..).map(Ordinal).zip(&plan.routes).map(of_route).collect()
}

#[cfg(test)]
mod tests {
    use mutare_schema::{ProbedTest, ReachIndex, TestIndex, samples};

    use super::*;

    /// Each mutant is an item of its own, with one test that takes this many seconds.
    fn percents(seconds: &[u64]) -> Vec<(String, u64)> {
        let mut manifest = samples::manifest(seconds.len());
        (0..).zip(&mut manifest.map.mutants).for_each(|(at, it)| it.item = format!("f{at}"));
        let test = |seconds| ProbedTest { micros: seconds * 1_000_000, ..ProbedTest::default() };
        let positions = 0..seconds.len() as u32;
        let plan = Plan {
            tests: seconds.iter().map(test).collect(),
            reach: positions.clone().map(|it| vec![TestIndex(it)]).collect(),
            routes: positions.map(|it| Route::Tests(ReachIndex(it))).collect(),
            ..samples::plan(&manifest, 1)
        };
        let items = costly_items(&plan, &manifest.map);
        items.iter().map(|it| (it.item.to_owned(), it.percent)).collect()
    }

    #[test]
    fn items_are_named_only_if_a_few_take_most_of_a_long_run() {
        assert_eq!(percents(&[10, 30, 20, 40]), [("f3".into(), 40), ("f1".into(), 30)]);
        assert_eq!(percents(&[1, 3]), []);
        assert_eq!(percents(&[10; 10]), []);
    }
}
