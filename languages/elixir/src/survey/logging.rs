//! Code that only writes to the log, whose mutants say little about the tests.

use crate::syntax::{Call, Names, Node};

const LEVELS: &str = "alert bare_log critical debug emergency error info log notice warn warning";

/// A call of `Logger`, or an `if` that only chooses between such calls.
pub(super) fn only_logs(node: Node, names: &Names) -> bool {
    let Some(call) = Call::of(node).filter(|_| !node.binds()) else { return false };
    match names.standard(&call) {
        Some(("Logger", name)) => call.piped.is_none() && LEVELS.split(' ').any(|it| it == name),
        Some(("Kernel", "if" | "unless")) => {
            let parts = Vec::from_iter(call.sections().into_iter().flat_map(|it| it.parts));
            let calls = |it: Node| it.child("arguments").is_some();
            !call.operands().iter().any(|condition| condition.holds(&calls))
                && !parts.is_empty()
                && parts.into_iter().all(|part| only_logs(part, names))
        }
        _ => false,
    }
}
