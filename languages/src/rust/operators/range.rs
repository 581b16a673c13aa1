//! The end of a range taken in or left out.

use syn::{Expr, RangeLimits};

use super::{Node, Place, Proposal, Seat};
use crate::rust::syntax::Span;

pub(super) fn propose(node: Node, _: &Place) -> Vec<Proposal> {
    let Node::Expression(Expr::Range(range)) = node else { return Vec::new() };
    let other = match range.limits {
        RangeLimits::HalfOpen(_) if range.end.is_none() => return Vec::new(),
        RangeLimits::HalfOpen(_) => "..=",
        RangeLimits::Closed(_) => "..",
    };
    vec![Proposal::new("range", Span::of(&range.limits), other).seated(Seat::Body)]
}
