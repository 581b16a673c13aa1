//! A field dropped from a struct literal, so that it comes from `..base`.

use syn::Expr;

use super::{Family, Node, NodeContext, Proposal, Risk};
use crate::syntax::attributes::is_conditional;
use crate::syntax::span_with_attributes;

pub(super) const FAMILY: Family = Family { names: &["struct_field"], propose };

fn propose(node: Node, _: &NodeContext) -> Vec<Proposal> {
    let Node::Expression(Expr::Struct(literal)) = node else { return Vec::new() };
    let fields = literal.fields.pairs().filter(|_| literal.rest.is_some());
    let fields = fields.filter(|field| !is_conditional(&field.value().attrs));
    let dropping = |field| Proposal::new("struct_field", span_with_attributes(&field), "");
    fields.map(|field| dropping(field).risking(Risk::Unknown)).collect()
}
