//! A call that is made for its effect, left out.

use super::{OperatorInput, Proposal, Surroundings};
use crate::syntax::Call;

const DIRECTIVES: [&str; 5] = ["alias", "import", "require", "use", "destructure"];

pub(super) fn propose(site: OperatorInput, _: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Statement(node) = site else { return Vec::new() };
    let acts = match Call::of(node) {
        Some(call) => !call.is_local(&DIRECTIVES),
        None => matches!(node.kind(), "call" | "binary_operator"),
    };
    let dropped = Proposal::instead_of("statement", node, "nil");
    (acts && !node.binds()).then_some(dropped).into_iter().collect()
}
