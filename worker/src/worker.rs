//! One worker's share of a run, from the first shard that it takes to the last.

use mutare_checkout::Checkout;
use mutare_language::Metamutant;
use mutare_runner::{JobPool, Probe, Progress};
use mutare_schema::{Plan, Route};
use mutare_store::Store;

use crate::WorkError;
use crate::assignment::{Assignment, Claims};
use crate::attempt::AttemptRunner;
use crate::batch::{Batch, ShardRunner};
use crate::killer_cache::KillerCache;
use crate::publisher::{Publisher, WorkSummary};

pub struct Worker<'a> {
    pub checkout: &'a Checkout,
    pub plan: &'a Plan,
    pub store: &'a Store,
    /// Where verdicts wait while the store is down.
    pub outbox: &'a Store,
    pub jobs: usize,
    pub progress: &'a dyn Progress,
}

impl Worker<'_> {
    /// Builds only if a test has to run and `built` is `None`.
    pub fn work(
        &self,
        assignment: Assignment,
        built: Option<Metamutant>,
    ) -> Result<WorkSummary, WorkError> {
        let (manifest, identities) = (&self.checkout.manifest, self.checkout.identities);
        self.plan.check_for(identities.run, &manifest.map)?;
        let publisher = Publisher::open(self.store, self.outbox, manifest, self.plan, identities)?;
        let batches = assignment.batches(self.plan);
        if let [only] = &batches[..]
            && only.attempts.is_empty()
        {
            publisher.publish_empty(only.shard, only.split)?;
        }
        if let Assignment::Planned(shard) = assignment {
            // Only so that `status` shows it, and claiming workers leave it till last.
            Claims::new(self.store, self.plan).claim(shard)?;
        }

        let open = || {
            batches.iter().flat_map(|batch| &batch.attempts).filter(|&&it| publisher.is_open(it))
        };
        let needs_tests =
            open().any(|mutant| !matches!(self.plan.routes[mutant.index()], Route::Settled(_)));
        let probe = if built.is_some() { Probe::Own } else { Probe::Foreign };
        let metamutant = match built {
            None if needs_tests => {
                self.progress.phase("Building", None);
                let Checkout { program, context, .. } = self.checkout;
                Some(program.build(context, &manifest.policy, Some(&self.plan.layout))?)
            }
            built => built,
        };
        let pool = metamutant
            .as_ref()
            .map(|built| JobPool::new(built.suite.as_ref(), self.jobs))
            .transpose()?;
        let attempt_runner = pool.map(|pool| AttemptRunner::new(manifest, self.plan, pool, probe));
        let killer_cache = KillerCache::of(self.checkout, self.plan);
        killer_cache.iter().zip(&attempt_runner).for_each(|(killer_cache, attempt_runner)| {
            killer_cache.load_into(&attempt_runner.ranking)
        });

        publisher.refresh()?;
        self.progress.phase("Testing", Some(open().count()));
        let (plan, progress) = (self.plan, self.progress);
        let shard_runner = ShardRunner {
            plan,
            attempt_runner: attempt_runner.as_ref(),
            publisher: &publisher,
            progress,
        };
        let take = |batch: &Batch| shard_runner.take(batch);
        match assignment {
            Assignment::Matrix(_) | Assignment::Planned(_) => batches.iter().try_for_each(take)?,
            Assignment::Claimed => {
                Claims::new(self.store, plan).take_all(batches, &publisher, take)?
            }
        }
        killer_cache
            .iter()
            .zip(&attempt_runner)
            .for_each(|(killer_cache, attempt_runner)| killer_cache.keep(&attempt_runner.ranking));
        Ok(publisher.summary())
    }
}
