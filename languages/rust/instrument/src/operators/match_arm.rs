//! A match arm removed, where a later one takes whatever it matched.

use syn::{Arm, Expr, Pat};

use super::{Family, Node, NodeContext, Proposal, Risk, SwitchTarget};
use crate::syntax::attributes::is_conditional;
use crate::syntax::{span_of, span_with_attributes, token_span};

pub(super) const FAMILY: Family = Family { names: &["match_arm"], propose };

fn propose(node: Node, _: &NodeContext) -> Vec<Proposal> {
    // The arms of a match that is returned have the function's type, whichever are left.
    let (choice, is_typed) = match node {
        Node::Returned(Expr::Match(choice)) => (choice, true),
        Node::Expression(Expr::Match(choice)) => (choice, false),
        _ => return Vec::new(),
    };
    let Some(fallback) = choice.arms.iter().position(|arm| matches_anything(&arm.pat)) else {
        return Vec::new();
    };
    let scrutinee = span_of(&choice.expr);
    // A guarded arm is removed by forcing its guard false, and an arm with `cfg` may not exist.
    let is_plain = |arm: &&Arm| !matches!(arm.pat, Pat::Guard(_)) && !is_conditional(&arm.attrs);
    let removals = choice.arms[..fallback].iter().filter(is_plain).map(|arm| {
        let span = span_with_attributes(arm);
        Proposal::new("match_arm", span, "")
            .switched(SwitchTarget::Guard(token_span(&arm.pat)))
            .risking(if is_typed { Risk::Drops(scrutinee.join(span)) } else { Risk::Unknown })
    });
    removals.collect()
}

fn matches_anything(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(name) => {
            name.subpat.is_none() && !name.ident.to_string().starts_with(char::is_uppercase)
        }
        Pat::Tuple(tuple) => tuple.elems.iter().all(matches_anything),
        _ => false,
    }
}
