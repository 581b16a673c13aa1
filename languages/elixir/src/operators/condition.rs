//! Conditions and guards forced true and false.

use super::{OperatorInput, Proposal, Surroundings};

pub(super) fn propose(site: OperatorInput, _: &Surroundings) -> Vec<Proposal> {
    let (family, node) = match site {
        OperatorInput::Condition(node) => ("condition", node),
        OperatorInput::Guard(node) => ("guard", node),
        // The mutants of a comparison say more than this would.
        OperatorInput::Conjunct(node) if node.kind() == "call" => {
            return vec![Proposal::instead_of("guard", node, "true")];
        }
        _ => return Vec::new(),
    };
    if node.is_literal() || node.binds() {
        return Vec::new();
    }
    ["true", "false"].map(|value| Proposal::instead_of(family, node, value)).into()
}
