//! Whether a sandbox is one that somebody comes back to.
//!
//! An incremental build costs more than a plain one and pays only at the next, so a sandbox's first
//! run, which in CI is often its last, does without.

use crate::{LanguageError, Shortcut, Workshop};

const USED_ONCE: &str = "used-once";
const USED_AGAIN: &str = "used-again";

/// A worker's build of a plan is no new use, or it could not keep the planner's build.
pub(crate) fn note_a_search(workshop: &Workshop) -> Result<(), LanguageError> {
    let is_first = !workshop.state.join(USED_ONCE).exists();
    let marker = workshop.state.join(if is_first { USED_ONCE } else { USED_AGAIN });
    std::fs::write(&marker, "").map_err(LanguageError::io(&marker))
}

pub(super) fn builds_incrementally(workshop: &Workshop) -> bool {
    workshop.shortcuts.has(Shortcut::Incremental) && workshop.state.join(USED_AGAIN).exists()
}
