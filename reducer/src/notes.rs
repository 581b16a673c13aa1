//! The notes of a run's workers, as one document.

use std::collections::{BTreeMap, BTreeSet};

use mutare_schema::{AttemptId, Note, Notes, RunId};

/// Keeps one note for each attempt: the first that has no doubt, or else the last.
pub fn merge_notes(run: RunId, documents: Vec<Notes>) -> Notes {
    let (mut hosts, mut attempts) = (BTreeSet::new(), BTreeMap::<AttemptId, Note>::new());
    let (mut again, mut reused) = (BTreeSet::new(), BTreeSet::new());
    for notes in documents {
        again.extend(notes.again);
        reused.extend(notes.reused);
        hosts.insert(notes.host);
        for note in notes.attempts {
            if attempts.get(&note.attempt).is_none_or(|known| known.doubt.is_some()) {
                attempts.insert(note.attempt, note);
            }
        }
    }
    let host = Vec::from_iter(hosts).join(", ");
    Notes { run, host, again, reused, attempts: attempts.into_values().collect() }
}
