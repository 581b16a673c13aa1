//! Splitting a plan into shards of equal cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mutare_schema::{Map, Ordinal, Plan, Route};

/// A shard costs one claim and one partial, so they can be short. Short ones end together.
const MICROS_A_SHARD: u64 = 20_000_000;
const FEWEST: u64 = 16;
const MOST: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shards {
    Exactly(u32),
    /// Enough for any likely number of workers.
    ByCost,
}

pub fn reshard(plan: &mut Plan, map: &Map, shards: Shards) {
    let costs = costs(plan);
    let count = match shards {
        Shards::Exactly(count) => count as usize,
        Shards::ByCost => {
            let wanted = (costs.iter().sum::<u64>() / MICROS_A_SHARD).clamp(FEWEST, MOST);
            (wanted as usize).min(costs.len()).max(1)
        }
    };

    // Dearest first, each to the lightest shard. Mutants that are alike come one after another,
    // and so the survivors among them, which cost the most, are spread too.
    let mut mutants: Vec<Ordinal> = map.ordinals().collect();
    mutants.sort_by_key(|&mutant| (Reverse(costs[mutant.index()]), &map[mutant].operator));
    let mut lightest: BinaryHeap<_> = (0..count).map(|shard| Reverse((0_u64, shard))).collect();
    plan.shards = vec![Vec::new(); count];
    for mutant in mutants {
        if let Some(mut top) = lightest.peek_mut() {
            let Reverse((load, shard)) = &mut *top;
            *load += costs[mutant.index()];
            plan.shards[*shard].push(mutant);
        }
    }
    plan.shards.iter_mut().for_each(|shard| shard.sort());
}

/// The expected microseconds of each attempt: a kill runs one test three times, and about one
/// mutant in six survives and runs them all.
fn costs(plan: &Plan) -> Vec<u64> {
    let start_up = plan.tests.iter().map(|test| test.micros).min().unwrap_or(0);
    let of_reach = plan.reach.iter().map(|tests| {
        let tests = || tests.iter().map(|test| &plan.tests[test.index()]);
        let in_a_crowd = tests().map(|test| test.micros - test.batch.map_or(0, |_| start_up));
        let quickest = tests().map(|test| test.micros).min().unwrap_or(0);
        quickest.saturating_mul(3).saturating_add(in_a_crowd.fold(0, u64::saturating_add) / 6)
    });
    let of_reach: Vec<u64> = of_reach.collect();
    let of_route = |route: &Route| match route {
        Route::Settled(_) => 1,
        Route::Tests(reach) | Route::KillOnly(reach) => of_reach[reach.index()].max(1),
    };
    plan.routes.iter().map(of_route).collect()
}
