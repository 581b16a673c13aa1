//! A returned `Some` made `None`, and a returned `Ok` or `Err` made a fixed `Ok`.

use syn::{Expr, ReturnType};

use super::{Family, Node, NodeContext, Proposal, Risk, values};
use crate::syntax::token_span;

pub(super) const FAMILY: Family = Family { names: &["result"], propose };

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let Node::Returned(whole @ Expr::Call(call)) = node else { return Vec::new() };
    let (Expr::Path(variant), Some(signature)) = (&*call.func, place.signature) else {
        return Vec::new();
    };
    let replacement = match (variant.path.get_ident().map(ToString::to_string), &signature.output) {
        (Some(name), _) if name == "Some" => Some("None".to_owned()),
        (Some(name), ReturnType::Type(_, returned)) if name == "Ok" || name == "Err" => {
            let mut known =
                values::of(returned).into_iter().filter(|value| !values::is_guess(value));
            known.find(|value| value.starts_with("Ok("))
        }
        _ => None,
    };
    let span = token_span(whole);
    let proposal = |text| Proposal::new("result", span, text).risking(Risk::Drops(span));
    replacement.map(proposal).into_iter().collect()
}
