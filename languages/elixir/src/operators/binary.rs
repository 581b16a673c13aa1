//! One binary operator in place of another.

use super::{Context, OperatorInput, Proposal, Surroundings};
use crate::syntax::{Node, precedence};

pub(super) const NAMES: &[&str] = &[
    "arithmetic",
    "bitwise",
    "list_operator",
    "logical",
    "relational",
    "strict_equality",
    "string_operator",
];

const SWAPS: &[(&str, &[(&str, &str)])] = &[
    ("arithmetic", &[("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("**", "*")]),
    ("bitwise", &[("&&&", "|||"), ("|||", "&&&"), ("^^^", "&&&"), ("<<<", ">>>"), (">>>", "<<<")]),
    ("relational", &[("<", "<="), ("<", ">="), ("<=", "<"), ("<=", ">")]),
    ("relational", &[(">", ">="), (">", "<="), (">=", ">"), (">=", "<")]),
    ("relational", &[("==", "!="), ("!=", "=="), ("===", "!=="), ("!==", "===")]),
    ("relational", &[("in", "not in"), ("not in", "in")]),
    ("strict_equality", &[("==", "==="), ("===", "=="), ("!=", "!=="), ("!==", "!=")]),
    ("logical", &[("and", "or"), ("or", "and"), ("&&", "||"), ("||", "&&")]),
    ("list_operator", &[("++", "--"), ("--", "++")]),
    ("string_operator", &[("=~", "==")]),
];

pub(super) fn propose(site: OperatorInput, scope: &Surroundings) -> Vec<Proposal> {
    let OperatorInput::Term(node) = site else { return Vec::new() };
    let Some((left, old, right)) = node.binary() else { return Vec::new() };
    if scope.context == Context::Pattern || !scope.names.is_kernel(old) {
        return Vec::new();
    }
    if old == "<>" && !node.binds() {
        let alone = |side: Node| Proposal::instead_of("string_operator", node, side.text());
        return vec![alone(left), alone(right)];
    }
    let swaps = SWAPS.iter().flat_map(|(family, swaps)| swaps.iter().map(move |it| (*family, it)));
    swaps
        .filter(|(_, (from, new))| *from == old && scope.names.is_kernel(new))
        .filter(|(family, _)| *family != "strict_equality" || strictness_matters(left, old, right))
        .filter_map(|(family, (_, new))| swap(family, node, new))
        .collect()
}

/// Only an integer and a float can be equal and not strictly so. Whoever compares with `== 0` has
/// no float in mind, and no test would be written for one.
fn strictness_matters(left: Node, operator: &str, right: Node) -> bool {
    let settles = |side: Node| match side.kind() {
        "atom" | "boolean" | "nil" | "string" | "alias" => true,
        "list" => side.children().is_empty(),
        "integer" | "char" => operator.len() == 2,
        _ => false,
    };
    !settles(left) && !settles(right)
}

/// Adds the brackets that keep the operands with the operator.
fn swap(family: &'static str, node: Node, new: &str) -> Option<Proposal> {
    let (left, old, right) = node.binary()?;
    let level = |node: Node| node.binary().map(|(_, operator, _)| precedence(operator));
    let rank = precedence(new);
    let group_left = level(left).is_some_and(|it| it < rank);
    let group_right = level(right).is_some_and(|it| it <= rank);
    let group_all = node.parent().and_then(level).is_some_and(|it| it >= rank);
    if rank == precedence(old) || !(group_left || group_right || group_all) {
        let token = node.field("operator")?.span();
        let is_tight = !node.file[token.end..].starts_with(char::is_whitespace);
        let text = if is_tight { format!(" {new} ") } else { new.to_owned() };
        return Some(Proposal::new(family, token, text));
    }
    let side = |it: Node, group| if group { it.grouped() } else { it.text().to_owned() };
    let text = format!("{} {new} {}", side(left, group_left), side(right, group_right));
    Some(Proposal::new(family, node.span(), if group_all { format!("({text})") } else { text }))
}
