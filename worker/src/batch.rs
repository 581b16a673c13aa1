//! The attempts of one shard, published while they are made.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

use mutare_runner::{Progress, Recorder};
use mutare_schema::{Map, Ordinal, Plan, Route, Shard, Split};
use mutare_store::StoreError;

use crate::WorkError;
use crate::assignment::Batch;
use crate::attempt::{AttemptRunner, Measured};
use crate::publisher::Publisher;

pub const PUBLISH_EVERY: Duration = Duration::from_secs(30);
/// How often a worker looks for what others have finished in the shard that it is in.
pub const LOOK_EVERY: Duration = Duration::from_secs(2);
/// A job's first plain edit costs it a whole build, so this few are not worth spreading.
const FEW_EDITS: usize = 8;

/// Whose a shard is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Owner,
    /// One of any number. Each goes through the shard in an order of its own, and publishes often,
    /// so that they seldom make the same attempt.
    Helper,
}

/// Runs batches on all of a worker's jobs.
pub(crate) struct BatchRunner<'a, 'run> {
    pub(crate) map: &'a Map,
    pub(crate) plan: &'a Plan,
    /// `None` when no test has to run.
    pub(crate) runner: Option<&'a AttemptRunner<'run>>,
    pub(crate) publisher: &'a Publisher<'a>,
    pub(crate) progress: &'a dyn Progress,
}

impl BatchRunner<'_, '_> {
    /// Publishes the verdicts that were made, even if testing ends in an error. Calls `has_room` when
    /// the last attempt begins, so that the other jobs can go on to the next batch.
    pub(crate) fn take(
        &self,
        batch: &Batch,
        role: Role,
        has_room: impl Fn() + Sync,
    ) -> Result<(), WorkError> {
        let publisher = self.publisher;
        let recorder = self.runner.and_then(|runner| runner.pool.recorder.as_deref());
        publisher.catch_up(batch)?;
        let mut to_test = Vec::new();
        for &mutant in batch.attempts.iter().filter(|&&mutant| publisher.is_open(mutant)) {
            match self.plan.routes[mutant.index()] {
                Route::Settled(verdict) => self.record(Measured::settled(mutant, verdict)),
                Route::Tests(_) | Route::KillOnly(_) => to_test.push(mutant),
            }
        }
        if role == Role::Helper {
            fastrand::shuffle(&mut to_test);
        }
        let (mut published, store_is_down) = (Ok(()), AtomicBool::new(false));
        let mut tested = Ok(());
        while !to_test.is_empty() && tested.is_ok() && published.is_ok() {
            tested = std::thread::scope(|scope| {
                // The publisher ends when the sender is dropped, be it by a panic.
                let (_is_testing, has_ended) = mpsc::channel::<()>();
                scope.spawn(|| {
                    published = keep_publishing(publisher, recorder, batch, role, has_ended);
                    store_is_down.store(published.is_err(), Ordering::Relaxed);
                });
                self.test(&to_test, &store_is_down, &has_room)
            });
            to_test = publisher.reopen(batch, |support| {
                self.runner.is_some_and(|runner| runner.has_lost_trust(support))
            });
            self.progress.add_steps(to_test.len());
        }
        (published.and_then(|()| publisher.publish(batch, recorder)))
            .map_err(|failure| publisher.keep(batch, failure))?;
        tested
    }

    fn test(
        &self,
        mutants: &[Ordinal],
        store_is_down: &AtomicBool,
        has_room: impl Fn() + Sync,
    ) -> Result<(), WorkError> {
        let Some(runner) = self.runner else { return Ok(()) };
        let (edits, switched): (Vec<_>, Vec<_>) =
            mutants.iter().partition(|&&mutant| self.plan.needs_a_build(mutant));
        let chunks = cheap_first(&switched, &edits, runner.pool.jobs());
        let done = runner.pool.map(&chunks, |job, &chunk| {
            // With one job, nobody is idle meanwhile.
            if chunks.last() == Some(&chunk) && runner.pool.jobs() > 1 {
                has_room();
            }
            for &mutant in chunk {
                if self.publisher.is_open(mutant) && !store_is_down.load(Ordering::Relaxed) {
                    match runner.attempt(job, mutant) {
                        Ok(measured) => self.record(measured),
                        Err(error) => {
                            self.publisher.leave(mutant, runner.leaves_for(&error).ok_or(error)?)
                        }
                    }
                }
            }
            Ok(())
        });
        done.map(drop)
    }

    fn record(&self, measured: Measured) {
        self.progress.attempted(
            &self.map[measured.mutant],
            measured.verdict,
            measured.work(self.plan),
        );
        self.publisher.record(measured);
    }
}

/// What a job takes at once, in order. One job starts on a few edits beside the others' switches:
/// that times a build, and nobody waits for those edits at the end.
fn cheap_first<'a>(
    switched: &'a [Ordinal],
    edits: &'a [Ordinal],
    jobs: usize,
) -> Vec<&'a [Ordinal]> {
    let (early, late) = edits.split_at(if jobs > 1 { FEW_EDITS.min(edits.len()) } else { 0 });
    early.chunks(FEW_EDITS).chain(switched.chunks(1)).chain(late.chunks(1)).collect()
}

fn keep_publishing(
    publisher: &Publisher,
    recorder: Option<&Recorder>,
    batch: &Batch,
    role: Role,
    has_ended: mpsc::Receiver<()>,
) -> Result<(), StoreError> {
    let (mut last, may_be_helped) =
        (Instant::now(), batch.shard != Shard::WHOLE || batch.split != Split::Matrix);
    while has_ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
        // Helpers would repeat whatever the owner keeps to itself.
        let is_shared = role == Role::Helper || may_be_helped && publisher.others_work_on(batch);
        if last.elapsed() >= PUBLISH_EVERY || is_shared {
            last = Instant::now();
            publisher.publish(batch, recorder)?;
        } else if may_be_helped && let Err(error) = publisher.refresh(batch) {
            // Looking only saves work. The store has until there is something to publish.
            tracing::warn!("{error}");
            if has_ended.try_recv() == Err(TryRecvError::Disconnected) {
                return Err(error);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_spare_job_starts_on_edits_and_only_on_a_few() {
        let mutants = Vec::from_iter((0..12).map(Ordinal));
        let (switched, edits) = mutants.split_at(2);
        let starts =
            |jobs| Vec::from_iter(cheap_first(switched, edits, jobs).iter().map(|it| it[0].0));
        assert_eq!(starts(1), Vec::from_iter(0..12));
        assert_eq!(starts(2), [2, 0, 1, 10, 11]);
        assert_eq!(cheap_first(switched, edits, 2).concat().len(), 12);
    }
}
