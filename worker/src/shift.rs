//! One worker's share of a run, from the first shard that it takes to the last.

use mutare_coordinator::{Checkout, Floor, Progress};
use mutare_languages::Metamutant;
use mutare_schema::{Plan, Route};
use mutare_store::Store;

use crate::WorkError;
use crate::assignment::{Assignment, Claims};
use crate::attempt::Judge;
use crate::batch::{Batch, Crew};
use crate::hearing::Probe;
use crate::ledger::{Account, Ledger};
use crate::memory::Memory;

pub struct Shift<'a> {
    pub checkout: &'a Checkout,
    pub plan: &'a Plan,
    pub store: &'a Store,
    /// Where verdicts wait while the store is down.
    pub outbox: &'a Store,
    pub jobs: usize,
    pub progress: &'a dyn Progress,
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
        let batches = assignment.batches(self.plan);
        if let [only] = &batches[..]
            && only.attempts.is_empty()
        {
            ledger.publish_empty(only.shard, only.split)?;
        }
        if let Assignment::Planned(shard) = assignment {
            // Only so that `status` shows it, and claiming workers leave it till last.
            Claims::new(self.store, self.plan).claim(shard)?;
        }

        let open =
            || batches.iter().flat_map(|batch| &batch.attempts).filter(|&&it| ledger.is_open(it));
        let needs_tests =
            open().any(|mutant| !matches!(self.plan.routes[mutant.index()], Route::Settled(_)));
        let probe = if built.is_some() { Probe::Own } else { Probe::Foreign };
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
        let judge = floor.map(|floor| Judge::new(manifest, self.plan, floor, probe));
        let memory = Memory::of(self.checkout, self.plan);
        memory.iter().zip(&judge).for_each(|(memory, judge)| memory.teach(&judge.ranking));

        ledger.refresh()?;
        self.progress.phase("Testing", Some(open().count()));
        let (plan, progress) = (self.plan, self.progress);
        let crew = Crew { plan, judge: judge.as_ref(), ledger: &ledger, progress };
        let take = |batch: &Batch| crew.take(batch);
        match assignment {
            Assignment::Matrix(_) | Assignment::Planned(_) => batches.iter().try_for_each(take)?,
            Assignment::Claimed => {
                Claims::new(self.store, plan).take_all(batches, &ledger, take)?
            }
        }
        memory.iter().zip(&judge).for_each(|(memory, judge)| memory.keep(&judge.ranking));
        Ok(ledger.account())
    }
}
