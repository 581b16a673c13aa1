//! Splitting a plan into shards of equal cost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use mutare_schema::{AttemptId, Map, MutantId, Ordinal, Plan, Route, RunId};
use mutare_store::{Store, StoreError};

use crate::costs::{LONGEST_MICROS, estimates};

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

/// How many microseconds attempts took in earlier runs.
pub type PastTimes = HashMap<MutantId, u64>;

pub fn reshard(plan: &mut Plan, map: &Map, shards: Shards, past: &PastTimes) {
    let mut costs = estimates(plan);
    for lead in &plan.leads {
        costs[lead.mutant.index()] = lead.micros.clamp(1, LONGEST_MICROS);
    }
    // No probe can tell which mutants will survive and so run all their tests. A past run can.
    for ((cost, mutant), route) in costs.iter_mut().zip(&map.mutants).zip(&plan.routes) {
        if let (Some(&micros), Route::Tests(_)) = (past.get(&mutant.id), route) {
            *cost = micros.clamp(1, LONGEST_MICROS);
        }
    }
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

/// A mutant keeps its id across edits elsewhere, so most of an earlier commit's times still apply.
/// This run's own times are left out, or planning again would give another plan.
pub fn past_times(store: &Store, this_run: RunId, map: &Map) -> Result<PastTimes, StoreError> {
    let mut past = PastTimes::new();
    for run in store.runs()?.into_iter().filter(|run| *run != this_run) {
        let notes = store.notes(run)?.into_iter().flat_map(|notes| notes.attempts);
        let micros: HashMap<_, _> = notes.map(|note| (note.attempt, note.micros)).collect();
        let ids = map.mutants.iter().map(|mutant| mutant.id);
        past.extend(ids.filter_map(|id| Some((id, *micros.get(&AttemptId::new(run, id))?))));
    }
    tracing::info!("{store} has the times of {} of the {} mutants", past.len(), map.mutants.len());
    Ok(past)
}

#[cfg(test)]
mod tests {
    use mutare_schema::{ProbedTest, ReachIndex, TestIndex, samples};

    use super::*;

    /// Two shards of mutants that each have one test of their own, which takes this long.
    fn split(micros: &[u64], past: &[(usize, u64)]) -> Vec<Vec<u32>> {
        let manifest = samples::manifest(micros.len());
        let test = |&micros| ProbedTest { micros, ..ProbedTest::default() };
        let positions = 0..micros.len() as u32;
        let mut plan = Plan {
            tests: micros.iter().map(test).collect(),
            reach: positions.clone().map(|it| vec![TestIndex(it)]).collect(),
            routes: positions.map(|it| Route::Tests(ReachIndex(it))).collect(),
            ..samples::plan(&manifest, 1)
        };
        let past = past.iter().map(|&(mutant, micros)| (manifest.map.mutants[mutant].id, micros));
        reshard(&mut plan, &manifest.map, Shards::Exactly(2), &past.collect());
        plan.shards.iter().map(|shard| shard.iter().map(|it| it.0).collect()).collect()
    }

    #[test]
    fn shards_weigh_the_same_by_the_probe_unless_a_past_run_knows_better() {
        assert_eq!(split(&[100, 200, 600, 300], &[]), [vec![2], vec![0, 1, 3]]);
        assert_eq!(split(&[100, 200, 600, 300], &[(0, u64::MAX)]), [vec![0], vec![1, 2, 3]]);
    }
}
