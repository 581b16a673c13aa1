//! One worker's share of a run, from the first shard that it takes to the last.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

use mutare_coordinator::{Checkout, Floor, Progress};
use mutare_languages::Metamutant;
use mutare_schema::{Ordinal, Plan, Route, Shard, Split};
use mutare_store::{Store, StoreError};

use crate::WorkError;
use crate::attempt::{Judge, Measured};
use crate::ledger::{Account, Ledger};
use crate::memory::Memory;

const PUBLISH_EVERY: Duration = Duration::from_secs(30);
/// How often a worker looks for what others have finished in the shard that it is in.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// A job's first plain edit costs it a whole build, so a few are not worth spreading.
const EDITS_AN_ERRAND: usize = 8;

#[derive(Clone, Copy, Debug)]
pub enum Assignment {
    /// One shard of the split that follows from the manifest alone.
    Matrix(Shard),
    /// One shard of the plan, which must have that many, whoever else has claimed it.
    Planned(Shard),
    /// Whichever shards of the plan it can claim, and then whatever is unfinished.
    Claimed,
}

pub struct Shift<'a> {
    pub checkout: &'a Checkout,
    pub plan: &'a Plan,
    pub store: &'a Store,
    /// Where verdicts wait while the store is down.
    pub outbox: &'a Store,
    pub jobs: usize,
    pub progress: &'a dyn Progress,
}

struct Batch {
    shard: Shard,
    split: Split,
    attempts: Vec<Ordinal>,
}

impl Shift<'_> {
    /// Builds only if a test has to run and `built` is `None`.
    pub fn work(
        &self,
        assignment: Assignment,
        built: Option<Metamutant>,
    ) -> Result<Account, WorkError> {
        let (manifest, identities) = (&self.checkout.manifest, self.checkout.identities);
        self.plan.check_for(identities.run, &manifest.map)?;
        let ledger = Ledger::open(self.store, self.outbox, manifest, self.plan, identities)?;
        let batches = self.batches(assignment);
        if let [only] = &batches[..]
            && only.attempts.is_empty()
        {
            ledger.publish_empty(only.shard, only.split)?;
        }
        if let Assignment::Planned(shard) = assignment {
            // Only so that `status` shows it, and claiming workers leave it till last.
            self.store.claim(identities.run, self.plan.id(), shard, &claimant())?;
        }

        let open =
            || batches.iter().flat_map(|batch| &batch.attempts).filter(|&&it| ledger.is_open(it));
        let needs_tests =
            open().any(|mutant| !matches!(self.plan.routes[mutant.index()], Route::Settled(_)));
        let metamutant = match built {
            None if needs_tests => {
                self.progress.phase("Building", None);
                let Checkout { program, workshop, .. } = self.checkout;
                Some(program.build(workshop, &manifest.policy, Some(&self.plan.layout))?)
            }
            built => built,
        };
        let floor = metamutant
            .as_ref()
            .map(|built| Floor::new(built.suite.as_ref(), self.jobs))
            .transpose()?;
        let judge = floor.map(|floor| Judge::new(manifest, self.plan, floor));
        let memory = Memory::of(self.checkout, self.plan);
        memory.iter().zip(&judge).for_each(|(memory, judge)| memory.teach(&judge.ranking));

        ledger.refresh()?;
        self.progress.phase("Testing", Some(open().count()));
        let take = |batch: &Batch| self.take(batch, judge.as_ref(), &ledger);
        match assignment {
            Assignment::Matrix(_) | Assignment::Planned(_) => batches.iter().try_for_each(take)?,
            Assignment::Claimed => self.claim_then_help(batches, &ledger, take)?,
        }
        memory.iter().zip(&judge).for_each(|(memory, judge)| memory.keep(&judge.ranking));
        Ok(ledger.account())
    }

    fn batches(&self, assignment: Assignment) -> Vec<Batch> {
        match assignment {
            Assignment::Matrix(shard) => {
                let attempts = shard.matrix_attempts(self.plan.routes.len()).collect();
                vec![Batch { shard, split: Split::Matrix, attempts }]
            }
            Assignment::Planned(shard) => {
                let attempts = self.plan.shards[shard.index() as usize - 1].clone();
                vec![Batch { shard, split: Split::Plan(self.plan.id()), attempts }]
            }
            Assignment::Claimed => {
                let split = Split::Plan(self.plan.id());
                let shards = Shard::all(self.plan.shards.len() as u32).zip(&self.plan.shards);
                shards
                    .map(|(shard, attempts)| Batch { shard, split, attempts: attempts.clone() })
                    .collect()
            }
        }
    }

    fn claim_then_help(
        &self,
        mut batches: Vec<Batch>,
        ledger: &Ledger,
        take: impl Fn(&Batch) -> Result<(), WorkError>,
    ) -> Result<(), WorkError> {
        let (run, plan, claimant) = (self.plan.run, self.plan.id(), claimant());
        // In one common order, all workers would race for every claim.
        fastrand::shuffle(&mut batches);
        let is_unfinished = |batch: &Batch| {
            batch.attempts.iter().any(|&mutant| ledger.is_open(mutant))
                || ledger.lacks_points(batch.shard)
        };
        let mut claimed = self.store.claims(run, plan)?;
        for batch in batches.iter().filter(|batch| is_unfinished(batch)) {
            if claimed.contains(&batch.shard.index()) {
                continue;
            }
            if self.store.claim(run, plan, batch.shard, &claimant)? {
                take(batch)?;
            } else {
                claimed = self.store.claims(run, plan)?;
            }
        }

        // The rest belongs to workers that may be slow or dead. Each helper goes through it in an
        // order of its own, so that they seldom do the same attempt.
        ledger.refresh()?;
        for batch in batches.iter_mut().filter(|batch| is_unfinished(batch)) {
            tracing::info!("taking on shard {}, which is claimed but unfinished", batch.shard);
            fastrand::shuffle(&mut batch.attempts);
            take(batch)?;
        }
        Ok(())
    }

    /// Publishes what it has, however it ends.
    fn take(&self, batch: &Batch, judge: Option<&Judge>, ledger: &Ledger) -> Result<(), WorkError> {
        let enter = |measured: Measured| {
            self.progress.step(Some(measured.verdict));
            ledger.enter(measured);
        };
        let mut to_test = Vec::new();
        for &mutant in batch.attempts.iter().filter(|&&mutant| ledger.is_open(mutant)) {
            match self.plan.routes[mutant.index()] {
                Route::Settled(verdict) => enter(Measured { mutant, verdict, note: None }),
                Route::Tests(_) | Route::KillOnly(_) => to_test.push(mutant),
            }
        }

        // Plain edits go first, or the other jobs would wait for them at the end.
        let (edits, switched): (Vec<_>, Vec<_>) =
            to_test.iter().partition(|mutant| self.plan.layout.absent.contains(mutant));
        let errands: Vec<&[Ordinal]> =
            edits.chunks(EDITS_AN_ERRAND).chain(switched.chunks(1)).collect();

        let store_is_down = AtomicBool::new(false);
        let (is_testing, has_ended) = mpsc::channel::<()>();
        let (tested, published) = std::thread::scope(|scope| {
            let publisher = scope.spawn(|| {
                keep_publishing(ledger, batch, has_ended)
                    .inspect_err(|_| store_is_down.store(true, Ordering::Relaxed))
            });
            let tested = judge.map(|judge| {
                judge.floor.share_out(&errands, |runner, &errand| {
                    for &mutant in errand {
                        if ledger.is_open(mutant) && !store_is_down.load(Ordering::Relaxed) {
                            enter(judge.attempt(runner, mutant)?);
                        }
                    }
                    Ok::<_, WorkError>(())
                })
            });
            drop(is_testing);
            (
                tested.transpose(),
                publisher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        (published.and_then(|()| ledger.publish(batch.shard, batch.split)))
            .map_err(|failure| ledger.keep(batch.shard, batch.split, failure))?;
        tested.map(drop)
    }
}

fn claimant() -> String {
    format!("{:032x}", fastrand::u128(..))
}

fn keep_publishing(
    ledger: &Ledger,
    batch: &Batch,
    has_ended: mpsc::Receiver<()>,
) -> Result<(), StoreError> {
    let mut last = Instant::now();
    while has_ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
        if last.elapsed() >= PUBLISH_EVERY {
            last = Instant::now();
            ledger.publish(batch.shard, batch.split)?;
        } else if matches!(batch.split, Split::Plan(_))
            && let Err(error) = ledger.refresh()
        {
            // Looking only saves work. The store has until there is something to publish.
            tracing::warn!("{error}");
            if has_ended.try_recv() == Err(TryRecvError::Disconnected) {
                return Err(error);
            }
        }
    }
    Ok(())
}
