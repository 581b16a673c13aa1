//! One worker's claims on the shards of a plan.
//!
//! Its requests follow from the shards that it takes itself, however many workers there are.

use std::collections::BTreeSet;

use mutare_schema::{Plan, PlanId, RunId, Shard};
use mutare_store::{Store, StoreError};

use crate::assignment::Batch;
use crate::publisher::Publisher;

/// A plan has its largest shards first. A worker draws among this many of the first free ones, or all
/// would race for the same.
pub const CLAIM_WINDOW: usize = 128;

pub(crate) struct Claims<'a> {
    store: &'a Store,
    plan: &'a Plan,
    ids: (RunId, PlanId),
    claimant: String,
    /// The indices of the shards that this worker has taken.
    taken: BTreeSet<u32>,
}

impl<'a> Claims<'a> {
    pub(crate) fn new(store: &'a Store, plan: &'a Plan) -> Self {
        let claimant = format!("{:032x}", fastrand::u128(..));
        Self { store, plan, ids: (plan.run, plan.id()), claimant, taken: BTreeSet::new() }
    }

    /// Whether the shard is now this worker's.
    pub(crate) fn claim(&self, shard: Shard) -> Result<bool, StoreError> {
        self.store.claim(self.ids.0, self.ids.1, shard, &self.claimant)
    }

    pub(crate) fn note_as_taken(&mut self, shard: Shard) {
        self.taken.insert(shard.index());
    }

    /// Claims one of `batches`. Those that start with a build go first, as they take longest.
    pub(crate) fn claim_one<'b>(
        &mut self,
        batches: &[&'b Batch],
        publisher: &Publisher,
    ) -> Result<Option<&'b Batch>, StoreError> {
        loop {
            let free =
                self.unfinished(batches, publisher).filter(|it| !publisher.is_claimed(it.shard));
            let mut free = Vec::from_iter(free.take(CLAIM_WINDOW));
            let only_builds =
                |it: &&Batch| it.attempts.iter().all(|&it| self.plan.needs_a_build(it));
            if free.iter().any(only_builds) {
                free.retain(only_builds);
            }
            let Some(batch) = fastrand::choice(free) else { return Ok(None) };
            if self.claim(batch.shard)? {
                self.note_as_taken(batch.shard);
                return Ok(Some(batch));
            }
            publisher.survey()?;
            // A listing may lag behind, and must not lead to the same shard for ever.
            publisher.note_a_claim(batch.shard);
        }
    }

    /// A batch of another worker, who may be slow or dead. Each helper draws its own.
    pub(crate) fn take_on_one<'b>(
        &mut self,
        batches: &[&'b Batch],
        publisher: &Publisher,
    ) -> Result<Option<&'b Batch>, StoreError> {
        if self.unfinished(batches, publisher).next().is_some() {
            publisher.survey()?;
        }
        let batch = fastrand::choice(Vec::from_iter(self.unfinished(batches, publisher)));
        Ok(batch.inspect(|it| self.note_as_taken(it.shard)))
    }

    fn unfinished<'b>(
        &self,
        batches: &[&'b Batch],
        publisher: &Publisher,
    ) -> impl Iterator<Item = &'b Batch> {
        batches
            .iter()
            .copied()
            .filter(|it| !self.taken.contains(&it.shard.index()) && publisher.lacks_any_of(it))
    }
}
