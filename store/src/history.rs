//! The runs that a store has gathered: finding the latest, copying one, and removing one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::SystemTime;

use futures_util::StreamExt;
use mutare_schema::{Document, Evidence, Kind, RunId};
use object_store::path::Path;

use crate::backend::Entry;
use crate::{Store, StoreError, layout};

impl Store {
    /// The runs that have evidence, the one that was last added to first.
    pub fn runs_with_evidence(&self) -> Result<Vec<RunId>, StoreError> {
        Ok(self.latest_first(&[layout::EVIDENCE])?.into_iter().map(|(run, _)| run).collect())
    }

    /// Each run that has any file here, with the time of its last, the latest first.
    pub fn runs_by_age(&self) -> Result<Vec<(RunId, SystemTime)>, StoreError> {
        self.latest_first(&layout::OF_RUNS)
    }

    fn latest_first(&self, folders: &[&str]) -> Result<Vec<(RunId, SystemTime)>, StoreError> {
        let mut times = BTreeMap::new();
        for &folder in folders {
            for Entry { key, written: time, .. } in
                self.runtime.block_on(self.backend.entries(&folder.into()))?
            {
                if let Some(run) = layout::run(&key) {
                    times.entry(run).and_modify(|it| *it = time.max(*it)).or_insert(time);
                }
            }
        }
        let mut runs = Vec::from_iter(times);
        runs.sort_by_key(|(_, time)| Reverse(*time));
        Ok(runs)
    }

    /// Leaves out each document that cannot be read, since no verdict needs one.
    pub fn evidence(&self, run: RunId) -> Result<Vec<Evidence>, StoreError> {
        let keys = self.list(&layout::evidence(run), Kind::Evidence)?;
        let decode = async |read: Result<(Path, Vec<u8>), StoreError>| {
            Evidence::decode(&read.ok()?.1).ok().filter(|it| it.run == run)
        };
        Ok(self.runtime.block_on(self.backend.read_all(keys).filter_map(decode).collect()))
    }

    /// In place of what `other` has of the run.
    pub fn copy_run(&self, run: RunId, other: &Self) -> Result<(), StoreError> {
        let mut keys = vec![layout::manifest(run)];
        keys.extend(self.list(&layout::plans(run), Kind::Plan)?);
        keys.extend(self.list(&layout::partials(run), Kind::Partial)?);
        keys.extend(self.list(&layout::notes(run), Kind::Notes)?);
        keys.extend(self.list(&layout::evidence(run), Kind::Evidence)?);
        other.remove_run(run)?;
        for key in keys {
            if let Some(bytes) = self.runtime.block_on(self.backend.read(&key))? {
                other.put_bytes(&key, bytes)?;
            }
        }
        Ok(())
    }

    /// The manifest goes last, so that no run is left half there without one.
    pub fn remove_run(&self, run: RunId) -> Result<(), StoreError> {
        for folder in layout::OF_RUNS.iter().rev().map(|it| format!("{it}/{run}")) {
            for key in self.runtime.block_on(self.backend.list(&folder.as_str().into()))? {
                self.runtime.block_on(self.backend.delete(&key))?;
            }
            // Only empty folders are left, which do no harm.
            self.folder().inspect(|root| _ = std::fs::remove_dir_all(root.join(folder)));
        }
        self.runtime.block_on(self.backend.delete(&layout::manifest(run)))
    }
}
