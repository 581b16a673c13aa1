//! Arithmetic, bitwise, shift and relational operators, and compound assignments.

use syn::{Expr, Lit};

use super::precedence::{swap, symbol};
use super::{Family, Node, NodeContext, Proposal};

pub(super) const FAMILY: Family = Family {
    names: &["arithmetic", "bitwise", "compound_assignment", "relational", "shift"],
    propose,
};

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let Node::Expression(Expr::Binary(binary)) = node else { return Vec::new() };
    let (operator, replacements, suffix) = match symbol(binary, place) {
        old if let Some((operator, others)) = swaps(old) => (operator, others, ""),
        old if let Some((_, others)) = old.strip_suffix('=').and_then(swaps) => {
            ("compound_assignment", others, "=")
        }
        _ => return Vec::new(),
    };
    let by_zero = matches!(&*binary.right, Expr::Lit(right)
        if matches!(&right.lit, Lit::Int(int) if int.base10_digits() == "0"));
    let allowed = replacements.iter().filter(|new| !(by_zero && new.starts_with(['/', '%'])));
    allowed.map(|new| swap(operator, binary, &format!("{new}{suffix}"), place)).collect()
}

/// The operator's name, and what takes the place of `symbol`.
fn swaps(symbol: &str) -> Option<(&'static str, &'static [&'static str])> {
    Some(match symbol {
        "+" => ("arithmetic", &["-", "*"]),
        "-" | "*" => ("arithmetic", &["+", "/"]),
        "/" => ("arithmetic", &["%", "*"]),
        "%" => ("arithmetic", &["/", "+"]),
        "&" => ("bitwise", &["|", "^"]),
        "|" => ("bitwise", &["&", "^"]),
        "^" => ("bitwise", &["&", "|"]),
        "<<" => ("shift", &[">>"]),
        ">>" => ("shift", &["<<"]),
        "<" => ("relational", &["<=", ">"]),
        "<=" => ("relational", &["<", ">"]),
        ">" => ("relational", &[">=", "<"]),
        ">=" => ("relational", &[">", "<"]),
        "==" => ("relational", &["!="]),
        "!=" => ("relational", &["=="]),
        _ => return None,
    })
}
