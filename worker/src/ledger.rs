//! What the store holds of a run, and what this worker has still to give it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use mutare_schema::{
    Document, Identities, Manifest, Note, Notes, Ordinal, Partial, Shard, Split, Totals, Verdict,
};
use mutare_store::{Seen, Store, StoreError};

use crate::WorkError;
use crate::attempt::Measured;

pub(crate) struct Ledger<'a> {
    store: &'a Store,
    /// A local store for what the real one would not take.
    outbox: &'a Store,
    identities: Identities,
    manifest_document: Vec<u8>,
    seen: Mutex<Seen>,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    /// The attempts that the store has measured verdicts for.
    held: BTreeSet<Ordinal>,
    /// The attempts that this process has run, even if they came out unmeasured.
    tried: BTreeSet<Ordinal>,
    verdicts: BTreeMap<Ordinal, Verdict>,
    notes: Vec<Note>,
    totals: Totals,
}

impl<'a> Ledger<'a> {
    /// First publishes what an earlier run could not.
    pub(crate) fn open(
        store: &'a Store,
        outbox: &'a Store,
        manifest: &Manifest,
        identities: Identities,
    ) -> Result<Self, WorkError> {
        if outbox.move_into(store)? > 0 {
            tracing::info!("published the verdicts that an earlier run had kept in {outbox}");
        }
        let manifest_document = manifest.encode();
        let ledger = Self {
            store,
            outbox,
            identities,
            manifest_document,
            seen: Mutex::default(),
            entries: Mutex::default(),
        };
        ledger.refresh()?;
        Ok(ledger)
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn refresh(&self) -> Result<(), StoreError> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let partials = self.store.new_partials(self.identities.run, &mut seen)?;
        let verdicts = partials.iter().flat_map(|partial| &partial.verdicts);
        let measured = verdicts.filter(|(_, verdict)| *verdict != Verdict::Unmeasured);
        self.entries().held.extend(measured.map(|(mutant, _)| *mutant));
        Ok(())
    }

    pub(crate) fn is_open(&self, mutant: Ordinal) -> bool {
        let entries = self.entries();
        !entries.held.contains(&mutant) && !entries.tried.contains(&mutant)
    }

    pub(crate) fn enter(&self, measured: Measured) {
        let mut entries = self.entries();
        entries.tried.insert(measured.mutant);
        entries.verdicts.insert(measured.mutant, measured.verdict);
        entries.notes.extend(measured.note);
        entries.totals.add(measured.verdict);
    }

    pub(crate) fn totals(&self) -> Totals {
        self.entries().totals
    }

    /// Publishes what was entered since the last time, less what others have published meanwhile.
    pub(crate) fn publish(&self, shard: Shard, split: Split) -> Result<(), WorkError> {
        let refreshed = self.refresh();
        let mut entries = self.entries();
        let mut verdicts = std::mem::take(&mut entries.verdicts);
        verdicts.retain(|mutant, _| !entries.held.contains(mutant));
        let attempts = std::mem::take(&mut entries.notes);
        drop(entries);
        if verdicts.is_empty() {
            return Ok(refreshed?);
        }

        let kept = verdicts.len();
        let partial =
            Partial::new(self.identities, shard, split, verdicts, &self.manifest_document);
        let notes = Notes {
            run: self.identities.run,
            host: gethostname::gethostname().display().to_string(),
            attempts,
        };
        let put_in = |store: &Store| -> Result<(), StoreError> {
            store.put_partial(&partial)?;
            if !notes.attempts.is_empty() {
                store.put_notes(&notes)?;
            }
            Ok(())
        };
        refreshed.and_then(|()| put_in(self.store)).or_else(|source| {
            put_in(self.outbox)?;
            Err(WorkError::Unpublished { kept, outbox: self.outbox.to_string(), source })
        })
    }

    /// A shard with no attempts still shows that its job ran.
    pub(crate) fn publish_empty(&self, shard: Shard, split: Split) -> Result<(), WorkError> {
        self.store.put_partial(&Partial::new(
            self.identities,
            shard,
            split,
            BTreeMap::new(),
            &self.manifest_document,
        ))?;
        Ok(())
    }
}
