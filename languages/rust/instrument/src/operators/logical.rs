//! `&&` and `||`: swapped, and with an operand dropped.

use syn::{BinOp, Expr};

use super::precedence::{bracketing, may_end_a_statement, swap};
use super::{Family, Node, NodeContext, Proposal, Risk, binds};
use crate::syntax::{Change, Span, span_of};

pub(super) const FAMILY: Family = Family { names: &["logical", "logical_operand"], propose };

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let Node::Expression(whole @ Expr::Binary(binary)) = node else { return Vec::new() };
    let other = match binary.op {
        BinOp::And(_) => "||",
        BinOp::Or(_) => "&&",
        _ => return Vec::new(),
    };
    if binds(whole) {
        return Vec::new();
    }
    let (left, right) = (span_of(&binary.left), span_of(&binary.right));
    let (before, after) = (Span::new(left.start, right.start), Span::new(left.end, right.end));
    let dropping = |gone, changes| {
        Proposal::of_changes("logical_operand", left.join(right), changes)
            .risking(Risk::Drops(gone))
    };
    let without_the_left = match may_end_a_statement(&binary.right, place) {
        true => bracketing(before, right),
        false => vec![Change::new(before, "")],
    };
    vec![
        swap("logical", binary, other, place),
        dropping(before, without_the_left),
        dropping(after, vec![Change::new(after, "")]),
    ]
}
