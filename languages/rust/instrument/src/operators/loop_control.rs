//! `break` and `continue` swapped.

use syn::Expr;

use super::{Family, Node, NodeContext, Proposal, Risk};
use crate::syntax::token_span;

pub(super) const FAMILY: Family = Family { names: &["loop_control"], propose };

fn propose(node: Node, _: &NodeContext) -> Vec<Proposal> {
    let (keyword, other) = match node {
        Node::Expression(Expr::Break(jump)) if jump.expr.is_none() => {
            (token_span(&jump.break_token), "continue")
        }
        Node::Expression(Expr::Continue(jump)) => (token_span(&jump.continue_token), "break"),
        _ => return Vec::new(),
    };
    // Without its `break`, a `loop` has another type.
    vec![Proposal::new("loop_control", keyword, other).risking(Risk::Unknown)]
}
