//! A negation left out.

use super::{Context, OperatorInput, Proposal, Surroundings};

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Term(node) = site else { return Vec::new() };
    let Some((operator, operand)) = node.unary() else { return Vec::new() };
    let family = match operator {
        "not" | "!" => "logical",
        "-" if scope.context != Context::Pattern || operand.is_literal() => "arithmetic",
        "~~~" => "bitwise",
        _ => return Vec::new(),
    };
    let plain = Proposal::instead_of(family, node, operand.text());
    scope.names.is_kernel(operator).then_some(plain).into_iter().collect()
}
