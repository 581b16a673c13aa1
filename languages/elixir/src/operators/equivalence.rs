//! Edits that the code around them shows to change nothing.

use super::OperatorInput;
use crate::syntax::Node;

pub(crate) fn changes_nothing(site: OperatorInput, operator: &str) -> bool {
    match (site, operator) {
        (OperatorInput::Term(node), "bitwise") => {
            matches!(node.binary(), Some((_, "<<<" | ">>>", right)) if right.text() == "0")
        }
        (OperatorInput::Clause(clause), "clause") => is_as_the_fallback(clause).unwrap_or(false),
        _ => false,
    }
}

/// Whether a clause that binds nothing does what the `_ ->` after it does.
fn is_as_the_fallback(clause: Node) -> Option<bool> {
    let clauses = clause.parent()?.children();
    let next = clauses.into_iter().find(|it| it.span().start >= clause.span().end)?;
    let binds = clause.field("left")?.holds(&|it| it.kind() == "identifier" && it.text() != "_");
    let is_alike = clause.field("right")?.text().trim() == next.field("right")?.text().trim();
    // In `catch`, `_ ->` takes only what is thrown.
    let has_one_pattern =
        clause.field("left")?.children().len() == 1 && clause.field("left")?.binary().is_none();
    Some(!binds && has_one_pattern && is_alike && next.field("left")?.text() == "_")
}
