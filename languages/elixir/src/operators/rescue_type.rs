//! An exception that is no longer rescued.

use super::{Proposal, Scope, Site};

pub(super) fn propose(site: Site, _: &Scope) -> Vec<Proposal> {
    let Site::Rescued(node) = site else { return Vec::new() };
    let types = node.binary().map_or(node, |(_, _, types)| types);
    let listed = if types.kind() == "list" { types.children() } else { vec![types] };
    let named = listed.into_iter().filter(|it| it.kind() == "alias");
    named.map(|it| Proposal::new("rescue_type", it.span(), "Mutare.NeverRaised")).collect()
}
