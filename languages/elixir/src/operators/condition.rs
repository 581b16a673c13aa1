//! Conditions and guards forced true and false.

use super::{Proposal, Scope, Site};

pub(super) fn propose(site: Site, _: &Scope) -> Vec<Proposal> {
    let (family, node) = match site {
        Site::Condition(node) => ("condition", node),
        Site::Guard(node) => ("guard", node),
        _ => return Vec::new(),
    };
    if node.is_literal() || node.binds() {
        return Vec::new();
    }
    ["true", "false"].map(|value| Proposal::instead_of(family, node, value)).into()
}
