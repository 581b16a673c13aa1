//! An exception that is no longer rescued.

use super::{OperatorInput, Proposal, Surroundings};

pub(super) fn propose(site: OperatorInput, _: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Rescued(node) = site else { return Vec::new() };
    let types = node.binary().map_or(node, |(_, _, types)| types);
    let listed = if types.kind() == "list" { types.children() } else { vec![types] };
    let named = listed.into_iter().filter(|it| it.kind() == "alias");
    named.map(|it| Proposal::new("rescue_type", it.span(), "Mutare.NeverRaised")).collect()
}
