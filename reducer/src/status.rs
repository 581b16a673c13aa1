//! A run that may still be under way.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use mutare_schema::{Manifest, Partial, Plan, PlanId, RunId, Shard, Split, Totals, Verdict};

use crate::points::Points;
use crate::progress::{SplitProgress, State};
use crate::words::{count, ranges};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunStatus {
    run: RunId,
    mutants: usize,
    /// The verdicts so far. An attempt that no partial holds is not counted.
    totals: Totals,
    /// Attempts with two different verdicts, which are not in the totals.
    conflicts: usize,
    /// Coverage points that no partial holds.
    absent_points: usize,
    splits: Vec<SplitStatus>,
}

/// The indices of one split's shards.
#[derive(Clone, Debug, PartialEq, Eq)]
struct SplitStatus {
    split: Split,
    done: Vec<u32>,
    /// Claimed or begun, by a worker that may be dead.
    claimed: Vec<u32>,
    missing: Vec<u32>,
}

impl RunStatus {
    /// Takes one run's documents, and the indices claimed under each plan. Only a reduction judges
    /// evidence: attempts outside the map are passed over here.
    pub fn new(
        manifest: &Manifest,
        plans: &[Plan],
        partials: &[Partial],
        claims: &BTreeMap<PlanId, BTreeSet<u32>>,
    ) -> Self {
        let mut verdicts = vec![None; manifest.map.mutants.len()];
        let mut conflicts = BTreeSet::new();
        for &(attempt, verdict) in partials.iter().flat_map(|partial| &partial.verdicts) {
            match verdicts.get_mut(attempt.index()) {
                Some(held @ (None | Some(Verdict::Unmeasured))) => *held = Some(verdict),
                Some(Some(held)) if ![*held, Verdict::Unmeasured].contains(&verdict) => {
                    conflicts.insert(attempt.index());
                }
                _ => {}
            }
        }
        let mut totals = Totals::default();
        let agreed = verdicts.iter().enumerate().filter(|(index, _)| !conflicts.contains(index));
        agreed.filter_map(|(_, verdict)| *verdict).for_each(|verdict| totals.add(verdict));

        let split_status = |progress: SplitProgress| {
            let claimed = |shard: Shard| match progress.split {
                Split::Plan(id) => claims.get(&id).is_some_and(|set| set.contains(&shard.index())),
                Split::Matrix => false,
            };
            let idle = |shard, state| state == State::Missing && !claimed(shard);
            SplitStatus {
                split: progress.split,
                done: progress.indices(|_, state| state == State::Done),
                claimed: progress
                    .indices(|shard, state| state != State::Done && !idle(shard, state)),
                missing: progress.indices(idle),
            }
        };
        // Each job of a matrix leaves its probe as a plan of one shard, which nobody follows.
        let is_a_matrix = partials.iter().any(|partial| partial.split == Split::Matrix);
        let is_claimed = |plan: &Plan| claims.get(&plan.id()).is_some_and(|set| !set.is_empty());
        let counts = |plan: &&Plan| !is_a_matrix || plan.shards.len() > 1 || is_claimed(plan);
        let (plans, partials) =
            (Vec::from_iter(plans.iter().filter(counts)), Vec::from_iter(partials));
        let points = Points::unite(&manifest.map, &partials);
        let splits = SplitProgress::of_each_split(&verdicts, &points, &plans, &partials);
        Self {
            run: manifest.identities().run,
            mutants: verdicts.len(),
            totals,
            conflicts: conflicts.len(),
            absent_points: points.missing(),
            splits: splits.into_iter().map(split_status).collect(),
        }
    }

    fn measured(&self) -> u64 {
        let Totals { killed, survived, no_coverage, unviable, excluded, unmeasured: _ } =
            self.totals;
        killed + survived + no_coverage + unviable + excluded
    }

    pub fn complete(&self) -> bool {
        self.measured() == self.mutants as u64 && self.absent_points == 0
    }
}

/// Several lines, with no line break after the last.
impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Totals { killed, survived, no_coverage, unviable, excluded, unmeasured } = self.totals;
        let state = if self.complete() { "complete" } else { "incomplete" };
        let mutants = count(self.mutants, "mutant");
        write!(f, "run {}: {state}, {} of {mutants} measured", self.run.short(), self.measured())?;
        write!(f, "\n  {killed} killed, {survived} survived, {no_coverage} no coverage, ")?;
        write!(f, "{unviable} unviable, {excluded} excluded, {unmeasured} unmeasured")?;
        if self.conflicts > 0 {
            let conflicts = count(self.conflicts, "mutant");
            write!(f, "\n  {conflicts} with two different verdicts, which reducing will reject")?;
        }
        self.splits.iter().try_for_each(|split| write!(f, "\n  {split}"))
    }
}

impl fmt::Display for SplitStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.split {
            Split::Matrix => write!(f, "matrix")?,
            Split::Plan(id) => write!(f, "plan {}", id.short())?,
        }
        let shards = self.done.len() + self.claimed.len() + self.missing.len();
        write!(f, " of {}: {} done", count(shards, "shard"), self.done.len())?;
        for (state, indices) in [("claimed", &self.claimed), ("missing", &self.missing)] {
            write!(f, ", {} {state}", indices.len())?;
            if !indices.is_empty() {
                write!(f, " ({})", ranges(indices))?;
            }
        }
        Ok(())
    }
}
