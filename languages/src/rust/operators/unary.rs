//! `!` and `-` removed.

use syn::{Expr, UnOp};

use super::{Node, Place, Proposal};
use crate::rust::syntax::Span;

pub(super) fn propose(node: Node, place: &Place) -> Vec<Proposal> {
    let Node::Expression(Expr::Unary(unary)) = node else { return Vec::new() };
    if !matches!(unary.op, UnOp::Not(_) | UnOp::Neg(_)) {
        return Vec::new();
    }
    let token = Span::of(&unary.op);
    // `if!x` must not become `ifx`, nor `a/-*p` a comment.
    let would_glue = place.text[..token.start]
        .ends_with(|last: char| last.is_alphanumeric() || matches!(last, '/' | '&' | '|' | '<'));
    vec![Proposal::new("unary", token, if would_glue { " " } else { "" })]
}
