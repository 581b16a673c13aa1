//! `break` and `continue` swapped.

use syn::Expr;

use super::{Family, Node, NodeContext, Proposal, Risk};
use crate::syntax::span_of;

pub(super) const FAMILY: Family = Family { names: &["loop_control"], propose };

fn propose(node: Node, _: &NodeContext) -> Vec<Proposal> {
    let (keyword, other) = match node {
        Node::Expression(Expr::Break(jump)) if jump.expr.is_none() => {
            (span_of(&jump.break_token), "continue")
        }
        Node::Expression(Expr::Continue(jump)) => (span_of(&jump.continue_token), "break"),
        _ => return Vec::new(),
    };
    // Without its `break`, a `loop` has another type.
    vec![Proposal::new("loop_control", keyword, other).risking(Risk::Unknown)]
}
