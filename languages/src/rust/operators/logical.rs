//! `&&` and `||`: swapped, and with an operand dropped.

use syn::{BinOp, Expr};

use super::precedence::swap;
use super::{Node, Place, Proposal, Risk, binds};
use crate::rust::syntax::{Change, Span};

pub(super) fn propose(node: Node, place: &Place) -> Vec<Proposal> {
    let Node::Expression(whole @ Expr::Binary(binary)) = node else { return Vec::new() };
    let other = match binary.op {
        BinOp::And(_) => "||",
        BinOp::Or(_) => "&&",
        _ => return Vec::new(),
    };
    if binds(whole) {
        return Vec::new();
    }
    let (left, right) = (Span::of(&binary.left), Span::of(&binary.right));
    let dropping = |gone: Span| {
        Proposal::of_changes("logical_operand", left.join(right), vec![Change::new(gone, "")])
            .risking(Risk::Drops(gone))
    };
    vec![
        swap("logical", binary, other, place),
        dropping(Span::new(left.start, right.start)),
        dropping(Span::new(left.end, right.end)),
    ]
}
