//! What the store holds of a run, and what this worker has still to give it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mutare_runner::{Recorder, SupportingTest};
use mutare_schema::{
    AttemptId, Document, Identities, Manifest, Map, Note, Notes, Ordinal, Partial, Plan,
    PointIndex, Shard, Sighting, Split, Totals, Verdict,
};
use mutare_store::{Seen, Store, StoreError};
use parking_lot::Mutex;

use crate::WorkError;
use crate::attempt::Measured;

/// What one worker did.
#[derive(Clone, Debug, Default)]
pub struct WorkSummary {
    /// Of the attempts that the worker made, whoever published them first.
    pub totals: Totals,
    /// The worker's attempts that nobody has measured, each with the reason.
    pub doubts: BTreeMap<Ordinal, String>,
    pub flaky: BTreeSet<String>,
}

pub(crate) struct Publisher<'a> {
    store: &'a Store,
    /// A local store for what the real one would not take.
    outbox: &'a Store,
    identities: Identities,
    map: &'a Map,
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
    /// The points that the store has sightings of.
    held_points: HashSet<usize>,
    /// The attempts that this process has run, even if they came out unmeasured.
    tried: BTreeMap<Ordinal, Verdict>,
    /// The verdicts that are not yet published.
    verdicts: BTreeMap<Ordinal, Verdict>,
    supports: BTreeMap<Ordinal, SupportingTest>,
    notes: Vec<Note>,
    summary: WorkSummary,
}

impl<'a> Publisher<'a> {
    /// First publishes what an earlier run could not.
    pub(crate) fn open(
        store: &'a Store,
        outbox: &'a Store,
        manifest: &'a Manifest,
        plan: &'a Plan,
        identities: Identities,
    ) -> Result<Self, WorkError> {
        if outbox.move_into(store)? > 0 {
            tracing::info!("published the verdicts that an earlier run had kept in {outbox}");
        }
        let publisher = Self {
            store,
            outbox,
            identities,
            map: &manifest.map,
            manifest_document: manifest.encode(),
            sightings: &plan.points,
            point_index: manifest.map.point_index(),
            seen: Mutex::default(),
            entries: Mutex::default(),
        };
        let varying = plan.tests.iter().filter(|test| test.varies);
        publisher.entries.lock().summary.flaky = varying.map(|test| test.name.clone()).collect();
        publisher.refresh()?;
        Ok(publisher)
    }

    pub(crate) fn refresh(&self) -> Result<(), StoreError> {
        let mut seen = self.seen.lock();
        let partials = self.store.new_partials(self.identities.run, &mut seen)?;
        let verdicts = partials.iter().flat_map(|partial| &partial.verdicts);
        let measured = verdicts.filter(|(_, verdict)| *verdict != Verdict::Unmeasured);
        let mut entries = self.entries.lock();
        entries.held.extend(measured.map(|(mutant, _)| *mutant));
        for partial in &partials {
            let positions = self.point_index.of_shard(partial.shard).zip(&partial.points);
            // A point that the store has as unknown is published again if this probe differs.
            let held =
                positions.filter(|(at, seen)| !seen.is_unknown() || **seen == self.sightings[*at]);
            entries.held_points.extend(held.map(|(position, _)| position));
        }
        Ok(())
    }

    pub(crate) fn is_open(&self, mutant: Ordinal) -> bool {
        let entries = self.entries.lock();
        !entries.held.contains(&mutant) && !entries.tried.contains_key(&mutant)
    }

    pub(crate) fn lacks_points(&self, shard: Shard) -> bool {
        let entries = self.entries.lock();
        self.point_index.of_shard(shard).any(|position| !entries.held_points.contains(&position))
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
        entries.notes.extend(measured.note);
    }

    /// Takes back the unpublished verdicts that rest on a test which has since lost some trust.
    pub(crate) fn reopen(&self, is_doubted: impl Fn(SupportingTest) -> bool) -> Vec<Ordinal> {
        let entries = &mut *self.entries.lock();
        let doubted =
            entries.supports.extract_if(.., |_, it| is_doubted(*it)).map(|(mutant, _)| mutant);
        let reopened: Vec<_> =
            doubted.filter(|mutant| entries.verdicts.remove(mutant).is_some()).collect();
        for &mutant in &reopened {
            entries.tried.remove(&mutant);
            let attempt = AttemptId::new(self.identities.run, self.map[mutant].id);
            entries.notes.retain(|note| note.attempt != attempt);
        }
        reopened
    }

    pub(crate) fn summary(&self) -> WorkSummary {
        let entries = self.entries.lock();
        let mut summary = entries.summary.clone();
        entries.tried.values().for_each(|&verdict| summary.totals.add(verdict));
        summary.doubts.retain(|mutant, _| !entries.held.contains(mutant));
        summary
    }

    /// Publishes what was entered since the last time, less what others have published meanwhile.
    pub(crate) fn publish(
        &self,
        shard: Shard,
        split: Split,
        recorder: Option<&Recorder>,
    ) -> Result<(), StoreError> {
        self.refresh()?;
        self.hand_over(self.store, shard, split)?;
        let flaky = self.entries.lock().summary.flaky.clone();
        let evidence = recorder.map(|it| it.take(self.identities.run, flaky, &[]));
        let evidence = evidence.filter(|it| !it.runs.is_empty() || !it.flaky.is_empty());
        evidence.inspect(|it| self.store.offer_evidence(it));
        Ok(())
    }

    /// Puts what the store failed to take in the outbox.
    pub(crate) fn keep(&self, shard: Shard, split: Split, source: StoreError) -> WorkError {
        match self.hand_over(self.outbox, shard, split) {
            Ok(0) => source.into(),
            Ok(kept) => WorkError::Unpublished { kept, outbox: self.outbox.to_string(), source },
            Err(error) => {
                tracing::warn!("the unpublished verdicts cannot be kept either: {error}");
                source.into()
            }
        }
    }

    /// Gives the number of verdicts. They are forgotten only once `store` holds them.
    fn hand_over(&self, store: &Store, shard: Shard, split: Split) -> Result<usize, StoreError> {
        let entries = self.entries.lock();
        let (mut verdicts, attempts) = (entries.verdicts.clone(), entries.notes.clone());
        verdicts.retain(|mutant, _| !entries.held.contains(mutant));
        let entered: Vec<Ordinal> = entries.verdicts.keys().copied().collect();
        let flaky = entries.summary.flaky.clone();
        drop(entries);

        let (count, noted) = (verdicts.len(), attempts.len());
        let positions = self.point_index.of_shard(shard);
        let points = match self.lacks_points(shard) {
            true => positions.clone().map(|position| self.sightings[position].clone()).collect(),
            false => Vec::new(),
        };
        if count > 0 || !points.is_empty() {
            // Notes go first: once the partial is there, no later run would make them again.
            if noted > 0 {
                let host = gethostname::gethostname().display().to_string();
                store.put_notes(&Notes::new(self.identities.run, host, attempts))?;
            }
            let manifest = &self.manifest_document;
            let partial = Partial::new(self.identities, shard, split, verdicts, manifest);
            store.put_partial(&Partial { flaky, points, ..partial })?;
        }
        let mut entries = self.entries.lock();
        entries.supports.retain(|mutant, _| entered.binary_search(mutant).is_err());
        entries.held_points.extend(positions);
        entries.verdicts.retain(|mutant, _| entered.binary_search(mutant).is_err());
        entries.notes.drain(..noted);
        Ok(count)
    }

    /// A shard with no attempts and no points still shows that its job ran.
    pub(crate) fn publish_empty(&self, shard: Shard, split: Split) -> Result<(), WorkError> {
        if self.point_index.of_shard(shard).next().is_some() {
            return Ok(());
        }
        let manifest = &self.manifest_document;
        let partial = Partial::new(self.identities, shard, split, BTreeMap::new(), manifest);
        self.store.put_partial(&partial)?;
        Ok(())
    }
}
