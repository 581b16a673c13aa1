//! Which shards a worker takes.

use mutare_schema::{Ordinal, Plan, Shard, Split};

#[derive(Clone, Copy, Debug)]
pub enum Assignment {
    /// One shard of a CI matrix, whose split follows from the manifest alone.
    Matrix(Shard),
    /// As `Matrix`, and then whatever the other jobs have left unfinished in the store.
    SharedMatrix(Shard),
    /// One shard of the plan, which must have that many, whoever else has claimed it.
    Planned(Shard),
    /// The shards of the plan that the worker can claim, and then whatever is unfinished.
    Claimed { already: Option<Shard> },
}

pub(crate) struct Batch {
    pub(crate) shard: Shard,
    pub(crate) split: Split,
    /// Sorted.
    pub(crate) attempts: Vec<Ordinal>,
}

impl Batch {
    pub(crate) fn has(&self, mutant: Ordinal) -> bool {
        self.attempts.binary_search(&mutant).is_ok()
    }
}

impl Assignment {
    /// Also picks the plan. `--shard K/N` prefers a plan of N shards, as those are of equal cost.
    pub fn choose(mut plans: Vec<Plan>, shard: Option<Shard>) -> Option<(Plan, Self)> {
        let fits = |plan: &Plan, shard: Shard| plan.shards.len() == shard.count() as usize;
        let assignment = match shard {
            None => Self::Claimed { already: None },
            Some(shard) if plans.iter().any(|plan| fits(plan, shard)) => {
                plans.retain(|plan| fits(plan, shard));
                Self::Planned(shard)
            }
            Some(shard) => Self::Matrix(shard),
        };
        Some((Plan::to_follow(plans)?, assignment))
    }

    /// The shard that is the worker's whatever the others do.
    pub(crate) fn own(self, batches: &[Batch]) -> Option<&Batch> {
        let (Self::Matrix(own) | Self::SharedMatrix(own) | Self::Planned(own)) = self else {
            return None;
        };
        batches.iter().find(|it| it.shard == own)
    }

    /// Never empty.
    pub(crate) fn batches(self, plan: &Plan) -> Vec<Batch> {
        let planned = || {
            let split = Split::Plan(plan.id());
            let batch = move |(shard, attempts): (Shard, &Vec<Ordinal>)| Batch {
                shard,
                split,
                attempts: attempts.clone(),
            };
            Shard::all(plan.shards.len() as u32).zip(&plan.shards).map(batch)
        };
        let of_a_matrix = |shard: Shard| Batch {
            shard,
            split: Split::Matrix,
            attempts: shard.matrix_attempts(plan.routes.len()).collect(),
        };
        match self {
            Self::Matrix(shard) => vec![of_a_matrix(shard)],
            Self::SharedMatrix(shard) => Shard::all(shard.count()).map(of_a_matrix).collect(),
            Self::Planned(shard) => planned().filter(|batch| batch.shard == shard).collect(),
            Self::Claimed { .. } => planned().collect(),
        }
    }
}
