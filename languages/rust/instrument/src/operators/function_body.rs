//! A function's body replaced by values of its return type.

use syn::ReturnType;

use super::{Family, Node, NodeContext, Proposal, Risk, SwitchTarget, values};
use crate::syntax::span_with_attributes;

pub(super) const FAMILY: Family = Family { names: &["function_body"], propose };

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let (Node::Function(block), Some(signature)) = (node, place.signature) else {
        return Vec::new();
    };
    let (Some(first), Some(last)) = (block.stmts.first(), block.stmts.last()) else {
        return Vec::new();
    };
    let span = span_with_attributes(first).join(span_with_attributes(last));
    let bodies = match &signature.output {
        ReturnType::Default => vec![String::new()],
        ReturnType::Type(_, returned) => values::of(returned),
    };
    let replacing = |body: String| {
        let risk = if values::is_guess(&body) { Risk::Unknown } else { Risk::None };
        Proposal::new("function_body", span, body).switched(SwitchTarget::Body).risking(risk)
    };
    bodies.into_iter().map(replacing).collect()
}
