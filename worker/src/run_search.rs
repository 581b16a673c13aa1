//! Finding the planned run whose files a checkout has.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use camino::Utf8PathBuf;
use mutare_sandbox::{Snapshot, SnapshotError};
use mutare_schema::{Manifest, Plan, RunId};
use mutare_store::{Store, StoreError};

/// Each run is fetched and compared with the checkout once, however often the store is looked at.
#[derive(Default)]
pub struct RunSearch {
    runs: BTreeMap<RunId, Result<Manifest, SnapshotError>>,
}

impl RunSearch {
    /// The wanted runs that match and have plans. `root_for` gives the checkout's root for a run.
    pub fn look(
        &mut self,
        store: &Store,
        is_wanted: impl Fn(&RunId) -> bool,
        root_for: impl Fn(&Manifest) -> Utf8PathBuf,
    ) -> Result<Vec<(Manifest, Vec<Plan>)>, StoreError> {
        let mut planned = Vec::new();
        for run in store.runs()?.into_iter().filter(is_wanted) {
            if let Entry::Vacant(entry) = self.runs.entry(run) {
                let manifest = store.manifest(run)?;
                entry.insert(
                    Snapshot::expect(&root_for(&manifest), &manifest.artifact.files)
                        .map(|_| manifest),
                );
            }
            if let Ok(manifest) = &self.runs[&run] {
                let plans = store.plans(run)?;
                planned.extend((!plans.is_empty()).then(|| (manifest.clone(), plans)));
            }
        }
        Ok(planned)
    }

    /// How the checkout differs from the nearest run, which is most likely the one that was meant.
    pub fn nearest_mismatch(self) -> Option<SnapshotError> {
        let nearest = self.runs.into_values().min_by_key(|checked| match checked {
            Ok(_) => 0,
            Err(SnapshotError::Mismatch(differences)) => differences.len(),
            Err(_) => usize::MAX,
        });
        nearest?.err()
    }
}
