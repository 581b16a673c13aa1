//! A function's result replaced by a constant.

use super::{OperatorInput, Proposal, Surroundings};

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Result(node) = site else { return Vec::new() };
    let constants: &[&str] = match node.kind() {
        _ if node.is_literal() => &[],
        "nil" => &[":mutare"],
        _ if scope.function.ends_with('?') => &["true", "false"],
        _ => &["nil"],
    };
    constants.iter().map(|constant| Proposal::instead_of("return_value", node, constant)).collect()
}
