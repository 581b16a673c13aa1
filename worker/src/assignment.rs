//! Which shards a worker takes.

use mutare_schema::{Ordinal, Plan, PlanId, RunId, Shard, Split};
use mutare_store::{Store, StoreError};

use crate::WorkError;
use crate::batch::Batch;
use crate::publisher::Publisher;

#[derive(Clone, Copy, Debug)]
pub enum Assignment {
    /// One shard of a CI matrix, whose split follows from the manifest alone.
    Matrix(Shard),
    /// One shard of the plan, which must have that many, whoever else has claimed it.
    Planned(Shard),
    /// The shards of the plan that the worker can claim, and then whatever is unfinished.
    Claimed,
}

impl Assignment {
    /// Also picks the plan. `--shard K/N` prefers a plan of N shards, as those are of equal cost.
    pub fn choose(mut plans: Vec<Plan>, shard: Option<Shard>) -> Option<(Plan, Self)> {
        let fits = |plan: &Plan, shard: Shard| plan.shards.len() == shard.count() as usize;
        let assignment = match shard {
            None => Self::Claimed,
            Some(shard) if plans.iter().any(|plan| fits(plan, shard)) => {
                plans.retain(|plan| fits(plan, shard));
                Self::Planned(shard)
            }
            Some(shard) => Self::Matrix(shard),
        };
        Some((Plan::to_follow(plans)?, assignment))
    }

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
        match self {
            Self::Matrix(shard) => {
                let attempts = shard.matrix_attempts(plan.routes.len()).collect();
                vec![Batch { shard, split: Split::Matrix, attempts }]
            }
            Self::Planned(shard) => planned().filter(|batch| batch.shard == shard).collect(),
            Self::Claimed => planned().collect(),
        }
    }
}

/// One worker's claims on the shards of a plan.
pub(crate) struct Claims<'a> {
    store: &'a Store,
    run: RunId,
    plan: PlanId,
    claimant: String,
}

impl<'a> Claims<'a> {
    pub(crate) fn new(store: &'a Store, plan: &Plan) -> Self {
        let claimant = format!("{:032x}", fastrand::u128(..));
        Self { store, run: plan.run, plan: plan.id(), claimant }
    }

    /// Whether the shard is now this worker's.
    pub(crate) fn claim(&self, shard: Shard) -> Result<bool, StoreError> {
        self.store.claim(self.run, self.plan, shard, &self.claimant)
    }

    /// Takes the batches that can be claimed, and then whatever is unfinished.
    pub(crate) fn take_all(
        &self,
        mut batches: Vec<Batch>,
        publisher: &Publisher,
        take: impl Fn(&Batch) -> Result<(), WorkError>,
    ) -> Result<(), WorkError> {
        // In one common order, all workers would race for every claim.
        fastrand::shuffle(&mut batches);
        // A shard also publishes its share of the coverage points.
        let is_unfinished = |batch: &Batch| {
            batch.attempts.iter().any(|&mutant| publisher.is_open(mutant))
                || publisher.lacks_points(batch.shard)
        };
        let mut claimed = self.store.claims(self.run, self.plan)?;
        for batch in batches.iter().filter(|batch| is_unfinished(batch)) {
            if claimed.contains(&batch.shard.index()) {
                continue;
            }
            if self.claim(batch.shard)? {
                take(batch)?;
            } else {
                claimed = self.store.claims(self.run, self.plan)?;
            }
        }

        // The rest belongs to workers that may be slow or dead. Each helper goes through it in an
        // order of its own, so that they seldom do the same attempt.
        publisher.refresh()?;
        for batch in batches.iter_mut().filter(|batch| is_unfinished(batch)) {
            tracing::info!("taking on shard {}, which is claimed but unfinished", batch.shard);
            fastrand::shuffle(&mut batch.attempts);
            take(batch)?;
        }
        Ok(())
    }
}
