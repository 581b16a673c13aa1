//! `!` and `-` removed.

use syn::{Expr, UnOp};

use super::precedence::{bracketing, may_end_a_statement};
use super::{Family, Node, NodeContext, Proposal};
use crate::syntax::{span_of, token_span};

pub(super) const FAMILY: Family = Family { names: &["unary"], propose };

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let Node::Expression(Expr::Unary(unary)) = node else { return Vec::new() };
    if !matches!(unary.op, UnOp::Not(_) | UnOp::Neg(_)) {
        return Vec::new();
    }
    let token = token_span(&unary.op);
    if may_end_a_statement(&unary.expr, place) {
        let operand = span_of(&unary.expr);
        let changes = bracketing(token, operand);
        return vec![Proposal::of_changes("unary", token.join(operand), changes)];
    }
    // `if!x` must not become `ifx`, nor `a/-*p` a comment.
    let would_glue = place.text[..token.start]
        .ends_with(|last: char| last.is_alphanumeric() || matches!(last, '/' | '&' | '|' | '<'));
    vec![Proposal::new("unary", token, if would_glue { " " } else { "" })]
}
