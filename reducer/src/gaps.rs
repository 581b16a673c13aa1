//! What an incomplete run lacks, and how to get it.

use std::fmt;

use mutare_schema::{Partial, Plan, RunId, Split, Verdict};

use crate::points::Points;
use crate::progress::{SplitProgress, State};
use crate::words::{count, list, ranges};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gaps {
    pub(crate) run: RunId,
    pub(crate) mutants: usize,
    /// Attempts that no partial holds.
    pub absent: usize,
    /// Attempts that were made, and proved nothing.
    pub unmeasured: usize,
    /// Coverage points that no partial holds.
    pub(crate) absent_points: usize,
    /// The split that delivered the most, and its number of shards. `None` with only a manifest.
    pub split: Option<(Split, u32)>,
    /// The indices of the shards that gave nothing.
    pub missing: Vec<u32>,
    /// The indices of the shards that gave less than all.
    pub unfinished: Vec<u32>,
}

impl Gaps {
    pub(crate) fn find(
        run: RunId,
        verdicts: &[Option<Verdict>],
        points: &Points,
        plans: &[&Plan],
        partials: &[&Partial],
    ) -> Option<Self> {
        let held = |verdict| verdicts.iter().filter(|&&held| held == verdict).count();
        let (absent, unmeasured) = (held(None), held(Some(Verdict::Unmeasured)));
        let absent_points = points.missing();
        if absent == 0 && unmeasured == 0 && absent_points == 0 {
            return None;
        }
        let splits = SplitProgress::of_each_split(verdicts, points, plans, partials);
        let main = splits.first();
        let shards =
            |wanted| main.map_or(Vec::new(), |main| main.indices(|_, state| state == wanted));
        Some(Self {
            run,
            mutants: verdicts.len(),
            absent,
            unmeasured,
            absent_points,
            split: main.map(|main| (main.split, main.shards.len() as u32)),
            missing: shards(State::Missing),
            unfinished: shards(State::Unfinished),
        })
    }

    /// The commands that redo what is lacking.
    pub fn commands(&self, store: &str) -> Vec<String> {
        match self.split {
            None => vec![format!("mutare run --store {store}")],
            Some((Split::Plan(_), _)) => {
                vec![format!("mutare work --store {store} --run {}", self.run.short())]
            }
            Some((Split::Matrix, count)) => {
                let mut shards = [&self.missing[..], &self.unfinished].concat();
                shards.sort_unstable();
                let command = |index| format!("mutare run --shard {index}/{count} --store {store}");
                shards.iter().map(command).collect()
            }
        }
    }

    /// One line that counts the attempts, and names neither shard nor command.
    pub fn summary(&self) -> String {
        if self.absent == 0 && self.unmeasured == 0 {
            let points = count(self.absent_points, "coverage point");
            return format!("the run is incomplete: it lacks {points}");
        }
        let counts = [(self.absent, "missing"), (self.unmeasured, "unmeasured")];
        let counts = counts.iter().filter(|(attempts, _)| *attempts > 0);
        let counts: Vec<_> =
            counts.map(|(attempts, state)| format!("{attempts} {state}")).collect();
        format!(
            "the run is incomplete: of {}, {}",
            count(self.mutants, "attempt"),
            counts.join(" and ")
        )
    }

    /// The summary, the shards and the commands, for a store at this location.
    pub fn describe(&self, store: &str) -> String {
        let mut text = self.summary();
        for (state, indices) in [("missing", &self.missing), ("unfinished", &self.unfinished)] {
            match (self.split, &indices[..]) {
                (None, _) | (_, []) => {}
                (Some((_, count)), [index]) => text += &format!("\n{state}: shard {index}/{count}"),
                (Some((_, count)), _) => {
                    text += &format!("\n{state}: shards {} of {count}", ranges(indices))
                }
            }
        }
        text + "\nto finish it, run:" + &list(&self.commands(store))
    }
}

impl fmt::Display for Gaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe("STORE"))
    }
}
