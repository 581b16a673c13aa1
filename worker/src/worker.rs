//! One worker's share of a run, from the first shard that it takes to the last.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use mutare_runner::Progress;
use mutare_sandbox::Supervisor;
use mutare_schema::{Exit, Manifest, Ordinal, Plan, Shard};
use mutare_store::Store;

use crate::WorkError;
use crate::assignment::{Assignment, Batch};
use crate::attempt::{AttemptRunner, Left};
use crate::batch::{BatchRunner, LOOK_EVERY, Role};
use crate::claims::Claims;
use crate::killer_cache::KillerCache;
use crate::publisher::{Publisher, WorkSummary};
use crate::test_source::TestSource;

pub struct Worker<'a> {
    pub manifest: &'a Manifest,
    pub plan: &'a Plan,
    pub store: &'a Store,
    /// Where verdicts wait while the store is down.
    pub outbox: &'a Store,
    pub jobs: usize,
    pub progress: &'a dyn Progress,
}

impl Worker<'_> {
    /// For a worker that could either build or use a bundle: its assignment, if that has plain edits.
    /// Among workers that claim, only those who get a shard of edits need build.
    pub fn reserve_edits(&self, assignment: Assignment) -> Result<Option<Assignment>, WorkError> {
        let batches = assignment.batches(self.plan);
        let publisher = self.publisher(&batches)?;
        let has_edits = |it: &&Batch| {
            it.attempts.iter().any(|&it| self.plan.needs_a_build(it) && publisher.is_open(it))
        };
        let with_edits = Vec::from_iter(batches.iter().filter(has_edits));
        let Assignment::Claimed { .. } = assignment else {
            return Ok(with_edits.first().map(|_| assignment));
        };
        let claimed = Claims::new(self.store, self.plan).claim_one(&with_edits, &publisher)?;
        Ok(claimed.map(|batch| Assignment::Claimed { already: Some(batch.shard) }))
    }

    fn publisher<'a>(&'a self, batches: &'a [Batch]) -> Result<Publisher<'a>, WorkError> {
        let identities = self.manifest.identities();
        self.plan.check_for(identities.run, &self.manifest.map)?;
        let publisher = Publisher::open(
            self.store,
            self.outbox,
            self.manifest,
            self.plan,
            identities,
            batches,
        )?;
        if let [only] = batches {
            publisher.catch_up(only)?;
        }
        Ok(publisher)
    }

    /// Builds or unpacks only if a test has to run.
    pub fn work(
        &self,
        assignment: Assignment,
        mut source: TestSource,
    ) -> Result<WorkSummary, WorkError> {
        let Self { manifest, plan, progress, .. } = *self;
        let batches = assignment.batches(plan);
        let publisher = self.publisher(&batches)?;
        let own = assignment.own(&batches);
        own.filter(|it| it.attempts.is_empty())
            .map(|it| publisher.publish_empty(it))
            .transpose()?;
        let mut claims = Claims::new(self.store, plan);
        if let Assignment::Planned(shard) = assignment {
            // Only so that `status` shows the shard, and claiming workers leave it till last.
            claims.claim(shard)?;
        }
        let all = || batches.iter().flat_map(|batch| &batch.attempts).copied();
        let open = || all().filter(|&it| publisher.is_open(it));
        let mut wanted = Vec::from_iter(&batches);
        if !source.can_build() {
            open()
                .filter(|&it| plan.needs_a_build(it))
                .for_each(|it| publisher.leave(it, Left::NeedsABuild));
            // To claim one of those would keep it from a worker that can build.
            wanted.retain(|batch| {
                batches.len() == 1
                    || batch.attempts.is_empty()
                    || !batch.attempts.iter().all(|&it| plan.needs_a_build(it))
            });
        }

        let probe = source.probe_origin();
        let needs_tests = || open().any(|it: Ordinal| !plan.is_settled(it));
        let supervisor = &source.supervisor().clone();
        let open_the_pool = || source.open(manifest, plan, self.store, self.jobs, progress);
        let pool = if needs_tests() {
            only_while(needs_tests, supervisor, &publisher, open_the_pool)?
        } else {
            None
        };
        let runner = pool.as_ref().map(|pool| AttemptRunner::new(manifest, plan, pool, probe));
        let cache = source.checkout().and_then(|it| KillerCache::of(it, plan)).zip(runner.as_ref());
        cache.iter().for_each(|(cache, runner)| cache.load_into(&runner.ranking));
        publisher.survey()?;
        if let steps @ 1.. = open().count() {
            progress.phase("Testing", Some(steps));
            progress.expect_builds(open().filter(|&it| plan.needs_a_build(it)).count());
        }

        let (map, runner) = (&manifest.map, runner.as_ref());
        let batch_runner = BatchRunner { map, plan, runner, publisher: &publisher, progress };
        if let Assignment::Claimed { already } = assignment {
            take_what_is_free(&mut claims, &wanted, already, &batch_runner)?;
        } else if let Some(own) = own {
            claims.note_as_taken(own.shard);
            batch_runner.take(own, Role::Owner, || ())?;
        }
        let help = || {
            while let Some(batch) = claims.take_on_one(&wanted, &publisher)? {
                tracing::info!("taking on shard {}, which is claimed but unfinished", batch.shard);
                batch_runner.take(batch, Role::Helper, || ())?;
            }
            Ok(())
        };
        let lacks_any = || {
            wanted.iter().any(|it| publisher.lacks_any_of(it))
                || !publisher.summary().left.is_empty()
        };
        only_while(lacks_any, supervisor, &publisher, help)?;
        cache.iter().for_each(|(cache, runner)| cache.save(&runner.ranking));
        Ok(publisher.summary())
    }
}

/// Stops `act`, and gives `None`, if other workers do all that was left meanwhile.
fn only_while<T>(
    is_needed: impl Fn() -> bool + Sync,
    supervisor: &Supervisor,
    publisher: &Publisher,
    act: impl FnOnce() -> Result<T, WorkError>,
) -> Result<Option<T>, WorkError> {
    let acted = thread::scope(|scope| {
        let (_is_acting, has_ended) = mpsc::channel::<()>();
        let is_needed = &is_needed;
        scope.spawn(move || {
            while has_ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                if publisher.survey().is_ok() && !is_needed() {
                    return supervisor.interrupt();
                }
            }
        });
        act()
    });
    match acted {
        Err(error) if error.exit() == Exit::Interrupted && !is_needed() => Ok(None),
        acted => acted.map(Some),
    }
}

/// Claims the next batch as soon as one of the jobs has nothing left in the last.
fn take_what_is_free(
    claims: &mut Claims,
    batches: &[&Batch],
    already: Option<Shard>,
    runner: &BatchRunner,
) -> Result<(), WorkError> {
    let mut first = batches.iter().copied().find(|it| Some(it.shard) == already);
    first.inspect(|it| claims.note_as_taken(it.shard));
    thread::scope(|scope| {
        let (failure, failures) = mpsc::channel();
        while let Some(batch) = first
            .take()
            .map_or_else(|| claims.claim_one(batches, runner.publisher), |it| Ok(Some(it)))?
        {
            let ((is_free, has_room), failure) = (mpsc::channel(), failure.clone());
            scope.spawn(move || {
                let taken = runner.take(batch, Role::Owner, || _ = is_free.send(()));
                let _ = taken.map_err(|it| failure.send(it));
            });
            let _ = has_room.recv();
            failures.try_recv().map_or(Ok(()), Err)?;
        }
        drop(failure);
        failures.recv().map_or(Ok(()), Err::<(), WorkError>)
    })
}
