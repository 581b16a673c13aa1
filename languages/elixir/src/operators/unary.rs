//! A negation left out.

use super::{Context, Family, Place, Proposal, Site};

pub(super) const FAMILY: Family = Family { names: &["arithmetic", "bitwise", "logical"], propose };

fn propose(site: Site, place: &Place) -> Vec<Proposal> {
    let Site::Term(node) = site else { return Vec::new() };
    let Some((operator, operand)) = node.unary() else { return Vec::new() };
    let family = match operator {
        "not" | "!" => "logical",
        "-" if place.context != Context::Pattern || operand.is_literal() => "arithmetic",
        "~~~" => "bitwise",
        _ => return Vec::new(),
    };
    let plain = Proposal::instead_of(family, node, operand.text());
    place.names.is_kernel(operator).then_some(plain).into_iter().collect()
}
