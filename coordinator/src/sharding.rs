//! Splitting a plan into shards, by what their attempts are expected to cost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use mutare_schema::{AttemptId, Map, MutantId, Ordinal, Plan, Route, RunId};
use mutare_store::{Store, StoreError};

use crate::costs::{LONGEST_MICROS, estimates};

/// The most and the least that a shard of workers who claim is expected to take.
const LONGEST_SHARD: u64 = 20_000_000;
const SHORTEST_SHARD: u64 = 1_000_000;
/// Such a shard has at most this share of the work that is left, so that workers end together.
const SHARE_OF_THE_REST: u64 = 256;
const FEWEST: u64 = 16;
const MOST: u64 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shards {
    /// Of equal cost.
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
    // Dearest first. Mutants that are alike come one after another, and so the survivors among
    // them, which cost the most, are spread too.
    let mut mutants: Vec<Ordinal> = map.ordinals().collect();
    mutants.sort_by_key(|&mutant| (Reverse(costs[mutant.index()]), &map[mutant].operator));
    let build = plan.build.unwrap_or(0).min(LONGEST_MICROS);
    // With a bundle, only the shards that have an edit cost a build.
    let (edits, switched): (Vec<_>, Vec<_>) =
        mutants.into_iter().partition(|&it| plan.build.is_some() && plan.needs_a_build(it));
    let [of_edits, of_switched] =
        [&edits, &switched].map(|all| all.iter().map(|it| costs[it.index()]).sum::<u64>());
    plan.shards = match shards {
        Shards::Exactly(count) => {
            let count = u64::from(count);
            let fits = |builders: &u64| {
                of_edits / builders + build <= (of_edits + of_switched + builders * build) / count
            };
            let builders = (1..count).find(fits).unwrap_or(count).min(edits.len() as u64) as usize;
            let mut dealt = vec![(0, Vec::new()); count as usize];
            dealt[..builders].iter_mut().for_each(|(load, _)| *load = build);
            deal(&edits, &costs, &mut dealt[..builders], |_, load| Reverse(load));
            deal(&switched, &costs, &mut dealt, |_, load| Reverse(load));
            dealt.into_iter().map(|(_, shard)| shard).collect()
        }
        Shards::ByCost => {
            let builders =
                of_edits.div_ceil(build.max(LONGEST_SHARD)).min(MOST).min(edits.len() as u64);
            let mut of_builders = vec![(0, Vec::new()); builders as usize];
            deal(&edits, &costs, &mut of_builders, |_, load| Reverse(load));
            let sizes = tapering(of_switched);
            let mut dealt = vec![(0, Vec::new()); sizes.len()];
            deal(&switched, &costs, &mut dealt, |shard, load| {
                sizes[shard].cast_signed() - load.cast_signed()
            });
            let all = of_builders.into_iter().chain(dealt).map(|(_, shard)| shard);
            all.filter(|shard| !shard.is_empty()).collect()
        }
    };
    plan.shards.resize(plan.shards.len().max(1), Vec::new());
    plan.shards.iter_mut().for_each(|shard| shard.sort());
}

/// Gives each mutant to the shard that has the most `room`, by its position and its load so far.
fn deal<Room: Ord>(
    mutants: &[Ordinal],
    costs: &[u64],
    shards: &mut [(u64, Vec<Ordinal>)],
    room: impl Fn(usize, u64) -> Room,
) {
    let mut emptiest = BinaryHeap::from_iter(
        shards.iter().enumerate().map(|(at, it)| (room(at, it.0), Reverse(at))),
    );
    for &mutant in mutants {
        if let Some(mut top) = emptiest.peek_mut() {
            let (at, (load, shard)) = (top.1.0, &mut shards[top.1.0]);
            *load += costs[mutant.index()];
            shard.push(mutant);
            top.0 = room(at, *load);
        }
    }
}

/// Sizes that add up to `total`, largest first. Workers claim shards in about that order.
fn tapering(total: u64) -> Vec<u64> {
    let least = (total / FEWEST).clamp(1, SHORTEST_SHARD).max(total / MOST);
    let (mut sizes, mut rest) = (Vec::new(), total);
    while rest >= least {
        sizes.push((rest / SHARE_OF_THE_REST).min(LONGEST_SHARD).max(least));
        rest -= sizes[sizes.len() - 1];
    }
    sizes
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

    /// Each mutant's one test takes a tenth of a second, and the first `edits` are plain edits.
    fn bundled(mutants: usize, edits: u32, shards: Shards) -> Plan {
        let manifest = samples::manifest(mutants);
        let mut plan = Plan {
            build: Some(10_000_000),
            tests: vec![ProbedTest { micros: 100_000, ..ProbedTest::default() }],
            reach: vec![vec![TestIndex(0)]],
            routes: vec![Route::Tests(ReachIndex(0)); mutants],
            ..samples::plan(&manifest, 1)
        };
        plan.layout.absent = (0..edits).map(Ordinal).collect();
        reshard(&mut plan, &manifest.map, shards, &PastTimes::new());
        plan.check_for(plan.run, &manifest.map).unwrap();
        plan
    }

    #[test]
    fn with_a_bundle_few_shards_have_edits_and_those_have_less_else() {
        let plan = bundled(1000, 5, Shards::Exactly(8));
        let (builders, others): (Vec<_>, Vec<_>) = plan.shards.iter().partition(|it| it[0].0 < 5);
        assert_eq!(builders.len(), 1);
        assert!(others.iter().all(|it| it.len() > builders[0].len() + 30));
        let plan = bundled(1000, 5, Shards::ByCost);
        assert_eq!(plan.shards[0], Vec::from_iter((0..5).map(Ordinal)));
    }

    #[test]
    fn shards_to_claim_get_smaller_towards_the_end() {
        let sizes = Vec::from_iter(bundled(20_000, 0, Shards::ByCost).shards.iter().map(Vec::len));
        assert!(sizes[0] > 4 * sizes[sizes.len() - 1] && sizes.len() <= MOST as usize, "{sizes:?}");
        assert_eq!(bundled(0, 0, Shards::ByCost).shards, [[]]);
    }

    #[test]
    fn shards_weigh_the_same_by_the_probe_unless_a_past_run_knows_better() {
        assert_eq!(split(&[100, 200, 600, 300], &[]), [vec![2], vec![0, 1, 3]]);
        assert_eq!(split(&[100, 200, 600, 300], &[(0, u64::MAX)]), [vec![0], vec![1, 2, 3]]);
    }
}
