//! A function's result replaced by a constant.

use super::{Proposal, Scope, Site};

pub(super) fn propose(site: Site, scope: &Scope) -> Vec<Proposal> {
    let Site::Result(node) = site else { return Vec::new() };
    let constants: &[&str] = match node.kind() {
        _ if node.is_literal() => &[],
        "nil" => &[":mutare"],
        _ if scope.function.ends_with('?') => &["true", "false"],
        _ => &["nil"],
    };
    constants.iter().map(|constant| Proposal::instead_of("return_value", node, constant)).collect()
}
