//! How far each shard has come, for each way in which a run was split.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::{Ordinal, Partial, Plan, Shard, Split, Verdict};

use crate::points::Points;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Done,
    /// Some attempts have no verdict, or are unmeasured.
    Unfinished,
    /// No attempt has a verdict.
    Missing,
    /// The shard has a partial, but the plan that lists its attempts is not at hand.
    Unknown,
}

pub(crate) struct SplitProgress {
    pub(crate) split: Split,
    pub(crate) shards: Vec<(Shard, State)>,
}

#[derive(Default)]
struct Delivered {
    attempts: usize,
    shards: BTreeSet<Shard>,
}

impl SplitProgress {
    /// The split that delivered the most comes first. `verdicts` has one entry for each mutant.
    pub(crate) fn of_each_split(
        verdicts: &[Option<Verdict>],
        points: &Points,
        plans: &[&Plan],
        partials: &[&Partial],
    ) -> Vec<Self> {
        let plans: BTreeMap<_, _> = plans.iter().map(|&plan| (plan.id(), plan)).collect();
        let mut splits = BTreeMap::<_, Delivered>::new();
        for (&id, plan) in &plans {
            splits.entry((Split::Plan(id), plan.shards.len() as u32)).or_default();
        }
        for partial in partials {
            let delivered = splits.entry((partial.split, partial.shard.count())).or_default();
            delivered.attempts += partial.declared.len();
            delivered.shards.insert(partial.shard);
        }
        let mut splits: Vec<_> = splits.into_iter().collect();
        splits.sort_by_key(|(_, delivered)| Reverse((delivered.attempts, delivered.shards.len())));

        let progress = |((split, count), delivered): ((Split, u32), Delivered)| {
            let state = |shard: Shard| match split {
                Split::Matrix => {
                    state(shard.matrix_attempts(verdicts.len()), verdicts, points.held(shard))
                }
                Split::Plan(id) => {
                    match plans.get(&id).filter(|plan| plan.shards.len() == count as usize) {
                        Some(plan) => {
                            let attempts = plan.shards[shard.index() as usize - 1].iter();
                            state(attempts.copied(), verdicts, points.held(shard))
                        }
                        None if delivered.shards.contains(&shard) => State::Unknown,
                        None => State::Missing,
                    }
                }
            };
            Self { split, shards: Shard::all(count).map(|shard| (shard, state(shard))).collect() }
        };
        splits.into_iter().map(progress).collect()
    }

    pub(crate) fn indices(&self, wanted: impl Fn(Shard, State) -> bool) -> Vec<u32> {
        let shards = self.shards.iter().filter(|&&(shard, state)| wanted(shard, state));
        shards.map(|(shard, _)| shard.index()).collect()
    }
}

fn state(
    attempts: impl Iterator<Item = Ordinal>,
    verdicts: &[Option<Verdict>],
    mut held_points: impl Iterator<Item = bool>,
) -> State {
    let (mut started, mut done) = (false, held_points.all(|is_held| is_held));
    for attempt in attempts {
        let verdict = verdicts.get(attempt.index()).copied().flatten();
        started |= verdict.is_some();
        done &= verdict.is_some_and(|verdict| verdict != Verdict::Unmeasured);
    }
    match (done, started) {
        (true, _) => State::Done,
        (false, true) => State::Unfinished,
        (false, false) => State::Missing,
    }
}
