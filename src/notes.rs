//! The notes of a run's workers, as one document.

use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::{AttemptId, Note, Notes, RunId};
use mutare_store::Store;

use crate::error::CliError;

/// One note an attempt. Of a retried one, the note that has no doubt is kept.
pub(crate) fn gather(store: &Store, run: RunId) -> Result<Notes, CliError> {
    let (mut hosts, mut attempts) = (BTreeSet::new(), BTreeMap::<AttemptId, Note>::new());
    for notes in store.notes(run)? {
        hosts.insert(notes.host);
        for note in notes.attempts {
            if attempts.get(&note.attempt).is_none_or(|known| known.doubt.is_some()) {
                attempts.insert(note.attempt, note);
            }
        }
    }
    Ok(Notes {
        run,
        host: Vec::from_iter(hosts).join(", "),
        attempts: attempts.into_values().collect(),
    })
}
