//! What the store holds of a run, and what this worker has still to give it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mutare_runner::{Recorder, SupportingTest};
use mutare_schema::{
    Document, Identities, Manifest, Note, Notes, Ordinal, Partial, Plan, PointIndex, Shard,
    Sighting, Totals, Verdict,
};
use mutare_store::{Receipt, Seen, SplitSurvey, Store, StoreError};
use parking_lot::Mutex;

use crate::WorkError;
use crate::assignment::Batch;
use crate::attempt::{Left, Measured};

/// What one worker did.
#[derive(Clone, Debug, Default)]
pub struct WorkSummary {
    /// Of the attempts that the worker made, whoever published them first.
    pub totals: Totals,
    /// The worker's attempts that nobody has measured, each with the reason.
    pub doubts: BTreeMap<Ordinal, String>,
    /// The attempts that a bundle was not enough for, and that nobody has measured.
    pub left: BTreeMap<Ordinal, Left>,
    pub flaky: BTreeSet<String>,
}

impl WorkSummary {
    /// `later` has tried again all that this one left open.
    #[must_use]
    pub fn followed_by(self, mut later: Self) -> Self {
        later.totals += Totals { unmeasured: 0, ..self.totals };
        later.flaky.extend(self.flaky);
        later
    }
}

pub(crate) struct Publisher<'a> {
    store: &'a Store,
    /// A local store for what the real one would not take.
    outbox: &'a Store,
    identities: Identities,
    /// All of one split.
    batches: &'a [Batch],
    manifest_document: Vec<u8>,
    /// What the probe saw of every point.
    sightings: &'a [Sighting],
    point_index: PointIndex,
    seen: Mutex<Seen>,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    /// The attempts that the store has measured verdicts for.
    held: BTreeSet<Ordinal>,
    /// Those that another worker has just failed to measure. Only the next command tries them again,
    /// or every worker of a fleet would.
    given_up: BTreeSet<Ordinal>,
    /// [`SplitSurvey::tries`] when this worker began.
    earlier_tries: Option<BTreeMap<u32, usize>>,
    /// The points that the store has sightings of.
    held_points: HashSet<usize>,
    /// The attempts that this process has run, even if they came out unmeasured.
    tried: BTreeMap<Ordinal, Verdict>,
    /// The verdicts that are not yet published.
    verdicts: BTreeMap<Ordinal, Verdict>,
    supports: BTreeMap<Ordinal, SupportingTest>,
    notes: BTreeMap<Ordinal, Note>,
    /// The indices of the shards that have a claim, and of those that have a receipt.
    claimed: BTreeSet<u32>,
    begun: BTreeSet<u32>,
    /// Whether anything is held by a partial that no receipt of this split names.
    holds_others: bool,
    summary: WorkSummary,
}

impl Entries {
    fn is_done(&self, mutant: Ordinal) -> bool {
        self.held.contains(&mutant)
            || self.given_up.contains(&mutant)
            || self.tried.contains_key(&mutant)
    }
}

impl<'a> Publisher<'a> {
    /// First publishes what an earlier run could not.
    pub(crate) fn open(
        store: &'a Store,
        outbox: &'a Store,
        manifest: &'a Manifest,
        plan: &'a Plan,
        identities: Identities,
        batches: &'a [Batch],
    ) -> Result<Self, WorkError> {
        if outbox.move_into(store)? > 0 {
            tracing::info!("published the verdicts that an earlier run had kept in {outbox}");
        }
        let publisher = Self {
            store,
            outbox,
            identities,
            batches,
            manifest_document: manifest.encode(),
            sightings: &plan.points,
            point_index: manifest.map.point_index(),
            seen: Mutex::default(),
            entries: Mutex::default(),
        };
        let varying = plan.tests.iter().filter(|test| test.varies);
        publisher.entries.lock().summary.flaky = varying.map(|test| test.name.clone()).collect();
        publisher.survey()?;
        Ok(publisher)
    }

    /// Learns which shards are claimed or finished, without reading their partials.
    pub(crate) fn survey(&self) -> Result<(), StoreError> {
        let (Batch { split, shard, .. }, mut seen) = (&self.batches[0], self.seen.lock());
        let SplitSurvey { claimed, finished, tries, others } =
            self.store.survey(self.identities.run, *split, shard.count(), &mut seen)?;
        self.hold(&others);
        let mut entries = self.entries.lock();
        entries.claimed.extend(claimed);
        entries.begun = tries.keys().copied().collect();
        entries.holds_others |= !others.is_empty();
        let Entries { held, given_up, held_points, earlier_tries, .. } = &mut *entries;
        let earlier = earlier_tries.get_or_insert_with(|| tries.clone());
        for Batch { shard, attempts, .. } in self.batches {
            let tries_in =
                |all: &BTreeMap<u32, usize>| all.get(&shard.index()).copied().unwrap_or(0);
            match finished.contains(&shard.index()) {
                true => held.extend(attempts),
                false if tries_in(&tries) > tries_in(earlier) => given_up.extend(attempts),
                false => continue,
            }
            held_points.extend(self.point_index.of_shard(*shard));
        }
        Ok(())
    }

    /// Reads what others have published of the batch.
    pub(crate) fn refresh(&self, batch: &Batch) -> Result<(), StoreError> {
        if batch.shard == Shard::WHOLE {
            return self.survey();
        }
        let mut seen = self.seen.lock();
        let partials =
            self.store.new_partials_of(self.identities.run, batch.split, batch.shard, &mut seen)?;
        self.hold(&partials);
        let mut entries = self.entries.lock();
        if !entries.earlier_tries.iter().any(|it| it.contains_key(&batch.shard.index())) {
            entries.given_up.extend(partials.iter().flat_map(|it| &it.declared));
        }
        Ok(())
    }

    /// As [`Self::refresh`], if the last survey showed that there is something to read.
    pub(crate) fn catch_up(&self, batch: &Batch) -> Result<(), StoreError> {
        let is_begun = self.entries.lock().begun.contains(&batch.shard.index());
        if is_begun && self.lacks_any_of(batch) { self.refresh(batch) } else { Ok(()) }
    }

    fn hold(&self, partials: &[Partial]) {
        let verdicts = partials.iter().flat_map(|partial| &partial.verdicts);
        let measured = verdicts.filter(|(_, verdict)| *verdict != Verdict::Unmeasured);
        let mut entries = self.entries.lock();
        entries.held.extend(measured.map(|(mutant, _)| *mutant));
        for partial in partials {
            let positions = self.point_index.of_shard(partial.shard).zip(&partial.points);
            // A point that the store has as unknown is published again if this probe differs.
            let held =
                positions.filter(|(at, seen)| !seen.is_unknown() || **seen == self.sightings[*at]);
            entries.held_points.extend(held.map(|(position, _)| position));
        }
    }

    pub(crate) fn is_open(&self, mutant: Ordinal) -> bool {
        let entries = self.entries.lock();
        !entries.is_done(mutant) && !entries.summary.left.contains_key(&mutant)
    }

    /// Whether another worker has published any of the batch's attempts that this one has not tried.
    pub(crate) fn others_work_on(&self, batch: &Batch) -> bool {
        let entries = self.entries.lock();
        batch.attempts.iter().any(|it| entries.held.contains(it) && !entries.tried.contains_key(it))
    }

    pub(crate) fn is_claimed(&self, shard: Shard) -> bool {
        self.entries.lock().claimed.contains(&shard.index())
    }

    pub(crate) fn note_a_claim(&self, shard: Shard) {
        self.entries.lock().claimed.insert(shard.index());
    }

    /// A shard also publishes its share of the coverage points.
    pub(crate) fn lacks_any_of(&self, batch: &Batch) -> bool {
        batch.attempts.iter().any(|&mutant| self.is_open(mutant)) || self.lacks_points(batch.shard)
    }

    fn lacks_points(&self, shard: Shard) -> bool {
        let entries = self.entries.lock();
        self.point_index.of_shard(shard).any(|position| !entries.held_points.contains(&position))
    }

    pub(crate) fn leave(&self, mutant: Ordinal, why: Left) {
        self.entries.lock().summary.left.insert(mutant, why);
    }

    pub(crate) fn record(&self, measured: Measured) {
        let mut entries = self.entries.lock();
        entries.tried.insert(measured.mutant, measured.verdict);
        entries.verdicts.insert(measured.mutant, measured.verdict);
        entries.supports.extend(measured.support.map(|test| (measured.mutant, test)));
        entries.summary.flaky.extend(measured.note.iter().flat_map(|note| &note.flaky).cloned());
        if measured.verdict == Verdict::Unmeasured {
            let doubt = measured.note.as_ref().and_then(|note| note.doubt.as_deref());
            let why = doubt.unwrap_or("the build could not settle it");
            entries.summary.doubts.insert(measured.mutant, why.to_owned());
        }
        entries.notes.extend(measured.note.map(|note| (measured.mutant, note)));
    }

    /// Takes back the unpublished verdicts that rest on a test which has since lost some trust.
    pub(crate) fn reopen(
        &self,
        batch: &Batch,
        is_doubted: impl Fn(SupportingTest) -> bool,
    ) -> Vec<Ordinal> {
        let entries = &mut *self.entries.lock();
        let doubted = entries
            .supports
            .extract_if(.., |mutant, it| batch.has(*mutant) && is_doubted(*it))
            .map(|(mutant, _)| mutant);
        let reopened: Vec<_> =
            doubted.filter(|mutant| entries.verdicts.remove(mutant).is_some()).collect();
        for mutant in &reopened {
            entries.tried.remove(mutant);
            entries.notes.remove(mutant);
        }
        reopened
    }

    pub(crate) fn summary(&self) -> WorkSummary {
        let entries = self.entries.lock();
        let mut summary = entries.summary.clone();
        entries.tried.values().for_each(|&verdict| summary.totals.add(verdict));
        summary.doubts.retain(|mutant, _| !entries.held.contains(mutant));
        summary.left.retain(|mutant, _| !entries.is_done(*mutant));
        summary
    }

    /// Publishes what was entered since the last time, less what others have published meanwhile.
    pub(crate) fn publish(
        &self,
        batch: &Batch,
        recorder: Option<&Recorder>,
    ) -> Result<(), StoreError> {
        self.refresh(batch)?;
        self.hand_over(batch, self.store, |partial, receipt| match batch.shard {
            Shard::WHOLE => self.store.put_partial(partial),
            _ => self.store.put_with_receipt(partial, receipt, &mut self.seen.lock()),
        })?;
        let flaky = self.entries.lock().summary.flaky.clone();
        let evidence = recorder.map(|it| it.take(self.identities.run, flaky, &[]));
        let evidence = evidence.filter(|it| !it.runs.is_empty() || !it.flaky.is_empty());
        evidence.inspect(|it| self.store.offer_evidence(it));
        Ok(())
    }

    /// Puts what the store failed to take in the outbox.
    pub(crate) fn keep(&self, batch: &Batch, source: StoreError) -> WorkError {
        match self.hand_over(batch, self.outbox, |partial, _| self.outbox.put_partial(partial)) {
            Ok(0) => source.into(),
            Ok(kept) => WorkError::Unpublished { kept, outbox: self.outbox.to_string(), source },
            Err(error) => {
                tracing::warn!("the unpublished verdicts cannot be kept either: {error}");
                source.into()
            }
        }
    }

    /// Gives the number of verdicts. They are forgotten only once `store` holds them.
    fn hand_over(
        &self,
        batch: &Batch,
        store: &Store,
        put: impl FnOnce(&Partial, Receipt) -> Result<(), StoreError>,
    ) -> Result<usize, StoreError> {
        let (&Batch { shard, split, .. }, entries) = (batch, self.entries.lock());
        let entered = Vec::from_iter(entries.verdicts.keys().copied().filter(|it| batch.has(*it)));
        let attempts =
            Vec::from_iter(entered.iter().filter_map(|it| entries.notes.get(it)).cloned());
        let new = entered.iter().filter(|it| !entries.held.contains(it));
        let verdicts = BTreeMap::from_iter(new.map(|it| (*it, entries.verdicts[it])));
        let measured = BTreeSet::from_iter(
            verdicts.iter().filter(|it| *it.1 != Verdict::Unmeasured).map(|it| *it.0),
        );
        let all_are = |is: &dyn Fn(Ordinal) -> bool| batch.attempts.iter().all(|&it| is(it));
        let receipt = if entries.holds_others {
            Receipt::Part
        } else if all_are(&|it| entries.held.contains(&it) || measured.contains(&it)) {
            Receipt::Last
        } else if all_are(&|it| entries.is_done(it)) {
            Receipt::Tried
        } else {
            Receipt::Part
        };
        let (count, flaky) = (verdicts.len(), entries.summary.flaky.clone());
        drop(entries);
        let positions = self.point_index.of_shard(shard);
        let points = match self.lacks_points(shard) {
            true => positions.clone().map(|position| self.sightings[position].clone()).collect(),
            false => Vec::new(),
        };
        if count > 0 || !points.is_empty() {
            // Notes go first: once the partial is there, no later run would make them again.
            if !attempts.is_empty() {
                let host = gethostname::gethostname().display().to_string();
                store.put_notes(&Notes::new(self.identities.run, host, attempts))?;
            }
            let manifest = &self.manifest_document;
            let partial = Partial::new(self.identities, shard, split, verdicts, manifest);
            put(&Partial { flaky, points, ..partial }, receipt)?;
        }
        let mut entries = self.entries.lock();
        entries.supports.retain(|mutant, _| entered.binary_search(mutant).is_err());
        entries.held_points.extend(positions);
        entries.verdicts.retain(|mutant, _| entered.binary_search(mutant).is_err());
        entries.notes.retain(|mutant, _| entered.binary_search(mutant).is_err());
        entries.held.extend(measured);
        Ok(count)
    }

    /// A shard with no attempts and no points still shows that its job ran.
    pub(crate) fn publish_empty(
        &self,
        &Batch { shard, split, .. }: &Batch,
    ) -> Result<(), WorkError> {
        if self.point_index.of_shard(shard).next().is_some() {
            return Ok(());
        }
        let manifest = &self.manifest_document;
        let partial = Partial::new(self.identities, shard, split, BTreeMap::new(), manifest);
        self.store.put_partial(&partial)?;
        Ok(())
    }
}
