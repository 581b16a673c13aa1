//! Emptying and pruning the stores that one machine keeps for itself.

use std::path::Path;
use std::{fs, io};

use mutare_schema::{RunId, check_digest};

use crate::{Store, StoreError, layout};

impl Store {
    /// Moves every document, and returns how many. Each is deleted only once `other` holds it.
    pub fn move_into(&self, other: &Store) -> Result<usize, StoreError> {
        if self.is(other) {
            return Ok(0);
        }
        let mut moved = 0;
        for folder in layout::FOLDERS {
            let keys = self.runtime.block_on(self.backend.list(&folder.into()))?;
            for key in keys.iter().filter(|key| layout::kind(key).is_some()) {
                let Some(bytes) = self.runtime.block_on(self.backend.read(key))? else { continue };
                // A damaged file stops one worker here, but would stop all in a shared store.
                check_digest(&bytes).map_err(|why| StoreError::Damaged {
                    name: self.backend.name(key),
                    why: why.to_string(),
                })?;
                other.put_bytes(key, bytes)?;
                self.runtime.block_on(self.backend.delete(key))?;
                moved += 1;
            }
        }
        Ok(moved)
    }

    /// Deletes all that a folder holds of other runs, and nothing that is not a run's.
    pub fn keep_only(&self, runs: &[RunId]) -> Result<(), StoreError> {
        let root =
            self.folder().ok_or_else(|| StoreError::unusable(self, "only a folder is pruned"))?;
        // Manifests go last, so that no run is left half there without one.
        let pruned =
            layout::FOLDERS.iter().rev().try_for_each(|name| prune(&root.join(name), runs));
        pruned.map_err(|error| StoreError::Failed {
            action: "prune",
            name: self.to_string(),
            failure: error.into(),
        })
    }

    fn is(&self, other: &Store) -> bool {
        let real = |store: &Store| store.folder()?.canonicalize().ok();
        self.to_string() == other.to_string()
            || real(self).is_some_and(|ours| Some(ours) == real(other))
    }
}

fn prune(folder: &Path, kept: &[RunId]) -> io::Result<()> {
    if !folder.try_exists()? {
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match entry.file_name().to_str().and_then(layout::run_of_entry) {
            Some(run) if kept.contains(&run) => {}
            Some(_) if entry.file_type()?.is_dir() => fs::remove_dir_all(entry.path())?,
            Some(_) => fs::remove_file(entry.path())?,
            None => {}
        }
    }
    Ok(())
}
