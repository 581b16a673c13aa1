//! Conditions and match guards forced true and false.

use syn::Expr;

use super::{Family, Node, NodeContext, Proposal, Risk, binds};
use crate::syntax::span_of;

pub(super) const FAMILY: Family = Family { names: &["condition", "match_guard"], propose };

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let Node::Condition(condition) = node else { return Vec::new() };
    if binds(condition) {
        return Vec::new();
    }
    let span = span_of(condition);
    let operator = match place.parent {
        Some(Expr::Match(_)) => "match_guard",
        _ => "condition",
    };
    // `if(x)` must not become `iftrue`.
    let gap = if place.text[..span.start].ends_with(char::is_alphabetic) { " " } else { "" };
    let forced = |value| Proposal::new(operator, span, format!("{gap}{value}"));
    [true, false].map(|value| forced(value).risking(Risk::Drops(span))).into()
}
