//! The end of a range taken in or left out.

use syn::{Expr, RangeLimits};

use super::{Family, Node, NodeContext, Proposal, Risk, SwitchTarget};
use crate::syntax::token_span;

pub(super) const FAMILY: Family = Family { names: &["range"], propose };

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let Node::Expression(Expr::Range(range)) = node else { return Vec::new() };
    let other = match range.limits {
        RangeLimits::HalfOpen(_) if range.end.is_none() => return Vec::new(),
        RangeLimits::HalfOpen(_) => "..=",
        RangeLimits::Closed(_) => "..",
    };
    // Elsewhere the other kind of range is often the wrong type.
    let takes_either = matches!(place.parent, Some(Expr::ForLoop(_) | Expr::Index(_)));
    let risk = if takes_either { Risk::None } else { Risk::Unknown };
    let proposal = Proposal::new("range", token_span(&range.limits), other);
    vec![proposal.switched(SwitchTarget::Body).risking(risk)]
}
