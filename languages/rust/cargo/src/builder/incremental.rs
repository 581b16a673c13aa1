//! Whether a sandbox is one that somebody comes back to.
//!
//! An incremental build costs more than a plain one and pays only at the next, so a sandbox's first
//! run, which in CI is often its last, does without.

use mutare_language::{BuildContext, LanguageError, Shortcut};

const USED_ONCE: &str = "used-once";
const USED_AGAIN: &str = "used-again";

/// Only the search for a layout counts as a use, so that a worker can keep the planner's build.
pub(crate) fn note_a_search(context: &BuildContext) -> Result<(), LanguageError> {
    let is_first = !context.state.join(USED_ONCE).exists();
    let marker = context.state.join(if is_first { USED_ONCE } else { USED_AGAIN });
    std::fs::write(&marker, "").map_err(LanguageError::io(&marker))
}

pub(super) fn builds_incrementally(context: &BuildContext) -> bool {
    context.shortcuts.has(Shortcut::Incremental) && context.state.join(USED_AGAIN).exists()
}
