//! Emptying the store in which a worker keeps what it could not publish.

use mutare_schema::check_digest;

use crate::{Store, StoreError, layout};

impl Store {
    /// Moves every document, and returns how many. Each is deleted only once `other` holds it.
    pub fn move_into(&self, other: &Store) -> Result<usize, StoreError> {
        if self.is(other) {
            return Ok(0);
        }
        let mut moved = 0;
        for folder in layout::OF_RUNS {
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

    fn is(&self, other: &Store) -> bool {
        let real = |store: &Store| store.folder()?.canonicalize().ok();
        self.to_string() == other.to_string()
            || real(self).is_some_and(|ours| Some(ours) == real(other))
    }
}
