//! List and map literals emptied or filled, and a map update left out.

use super::{Context, OperatorInput, Proposal, Surroundings};

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Term(node) = site else { return Vec::new() };
    let is_collection = matches!(node.kind(), "list" | "map");
    if !is_collection || scope.context == Context::Pattern || node.binds() {
        return Vec::new();
    }
    let first = node.child("map_content").and_then(|content| content.children().into_iter().next());
    let (family, other) = match (node.kind(), first.and_then(|first| first.binary())) {
        ("list", _) if node.children().is_empty() => ("list", "[:mutare]".to_owned()),
        ("list", _) => ("list", "[]".to_owned()),
        (_, Some((updated, "|", _))) => ("map", updated.grouped()),
        _ if node.child("struct").is_some() => return Vec::new(),
        _ if first.is_none() => ("map", "%{mutare: nil}".to_owned()),
        _ => ("map", "%{}".to_owned()),
    };
    vec![Proposal::instead_of(family, node, &other)]
}
