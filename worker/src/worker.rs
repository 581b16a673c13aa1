//! One worker's share of a run, from the first shard that it takes to the last.

use mutare_checkout::Checkout;
use mutare_language::{LayoutChoice, Shortcut};
use mutare_runner::{JobPool, ProbeOrigin, Progress, Recorder};
use mutare_schema::{Ordinal, Plan, Route};
use mutare_store::Store;

use crate::WorkError;
use crate::assignment::{Assignment, Claims};
use crate::attempt::AttemptRunner;
use crate::batch::{Batch, BatchRunner};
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
        built: Option<JobPool>,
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
            // Only so that `status` shows the shard, and claiming workers leave it till last.
            Claims::new(self.store, self.plan).claim(shard)?;
        }

        let open = || {
            batches.iter().flat_map(|batch| &batch.attempts).filter(|&&it| publisher.is_open(it))
        };
        let is_tested =
            |mutant: &Ordinal| !matches!(self.plan.routes[mutant.index()], Route::Settled(_));
        let needs_tests = open().any(is_tested);
        let probe = if built.is_some() { ProbeOrigin::Own } else { ProbeOrigin::Foreign };
        let pool = match built {
            None if needs_tests => {
                self.progress.phase("Building", None);
                let Checkout { program, context, inputs, .. } = self.checkout;
                let layout = LayoutChoice::Given(&self.plan.layout);
                let build = program.build(context, &manifest.policy, layout)?;
                let mut pool = JobPool::open(build, self.jobs)?;
                pool.recorder = context
                    .shortcuts
                    .has(Shortcut::Reuse)
                    .then(|| Recorder::new(inputs.clone()).into());
                Some(pool)
            }
            built => built,
        };
        let runner = pool.as_ref().map(|pool| AttemptRunner::new(manifest, self.plan, pool, probe));
        let cache = KillerCache::of(self.checkout, self.plan).zip(runner.as_ref());
        cache.iter().for_each(|(cache, runner)| cache.load_into(&runner.ranking));

        publisher.refresh()?;
        let (map, plan, progress) = (&manifest.map, self.plan, self.progress);
        if let steps @ 1.. = open().count() {
            progress.phase("Testing", Some(steps));
            progress.expect_builds(
                open().filter(|it| is_tested(it) && plan.needs_a_build(**it)).count(),
            );
        }
        let batch_runner =
            BatchRunner { map, plan, runner: runner.as_ref(), publisher: &publisher, progress };
        let take = |batch: &Batch| batch_runner.take(batch);
        match assignment {
            Assignment::Matrix(_) | Assignment::Planned(_) => batches.iter().try_for_each(take)?,
            Assignment::Claimed => {
                Claims::new(self.store, plan).take_all(batches, &publisher, take)?
            }
        }
        cache.iter().for_each(|(cache, runner)| cache.save(&runner.ranking));
        Ok(publisher.summary())
    }
}
