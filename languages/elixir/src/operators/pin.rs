//! A pattern that demands an earlier value, by `^` or by repeating a variable, takes any.

use std::collections::HashSet;

use super::{Context, OperatorInput, Proposal, Surroundings};
use crate::syntax::Node;

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let demanding = match site {
        OperatorInput::Term(node) if scope.context == Context::Pattern => {
            Vec::from_iter(matches!(node.unary(), Some(("^", _))).then_some(node))
        }
        OperatorInput::Patterns(patterns) => {
            let mut seen = HashSet::new();
            let all = patterns.iter().flat_map(|&pattern| variables(pattern));
            all.filter(|variable| !seen.insert(variable.text())).collect()
        }
        _ => Vec::new(),
    };
    demanding.into_iter().filter(takes_any).map(|it| Proposal::instead_of("pin", it, "_")).collect()
}

fn variables(pattern: Node) -> Vec<Node> {
    match (pattern.kind(), pattern.binary()) {
        ("identifier", _) if !pattern.text().starts_with('_') => vec![pattern],
        ("unary_operator" | "call", _) => Vec::new(),
        (_, Some((left, "::" | "\\\\" | "when", _))) => variables(left),
        _ => pattern.children().into_iter().flat_map(variables).collect(),
    }
}

/// A map's key, in all its parts, and a binary's prefix must be known.
fn takes_any(node: &Node) -> bool {
    let is_known = |around: Node| matches!(around.binary(), Some((left, "=>" | "<>", _)) if left.span().contains(node.span()));
    let around = std::iter::successors(node.parent(), |it| it.parent());
    !around.take_while(|it| it.kind() != "stab_clause").any(is_known)
}
