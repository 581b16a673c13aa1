//! A field dropped from a struct literal, so that it comes from `..base`.

use syn::Expr;

use super::{Family, Node, Place, Proposal, Risk};
use crate::rust::syntax::Span;
use crate::rust::syntax::attributes::is_conditional;

pub(super) const FAMILY: Family = Family { names: &["struct_field"], propose };

fn propose(node: Node, _: &Place) -> Vec<Proposal> {
    let Node::Expression(Expr::Struct(literal)) = node else { return Vec::new() };
    let fields = literal
        .fields
        .pairs()
        .filter(|field| literal.rest.is_some() && !is_conditional(&field.value().attrs));
    let dropping = |field| {
        Proposal::new("struct_field", Span::with_attributes(&field), "").risking(Risk::Unknown)
    };
    fields.map(dropping).collect()
}
