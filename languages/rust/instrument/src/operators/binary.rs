//! Arithmetic, bitwise, shift and relational operators, and compound assignments.

use syn::{Expr, Lit};

use super::precedence::{swap, symbol};
use super::{Family, Node, Place, Proposal};

pub(super) const FAMILY: Family = Family {
    names: &["arithmetic", "bitwise", "compound_assignment", "relational", "shift"],
    propose,
};

fn propose(node: Node, place: &Place) -> Vec<Proposal> {
    let Node::Expression(Expr::Binary(binary)) = node else { return Vec::new() };
    let (operator, replacements): (_, &[&str]) = match symbol(binary, place) {
        "+" => ("arithmetic", &["-", "*"]),
        "-" => ("arithmetic", &["+", "/"]),
        "*" => ("arithmetic", &["+", "/"]),
        "/" => ("arithmetic", &["%", "*"]),
        "%" => ("arithmetic", &["/", "+"]),
        "&" => ("bitwise", &["|", "^"]),
        "|" => ("bitwise", &["&", "^"]),
        "^" => ("bitwise", &["&", "|"]),
        "<<" => ("shift", &[">>"]),
        ">>" => ("shift", &["<<"]),
        "+=" => ("compound_assignment", &["-=", "*="]),
        "-=" => ("compound_assignment", &["+=", "/="]),
        "*=" => ("compound_assignment", &["+=", "/="]),
        "/=" => ("compound_assignment", &["%=", "*="]),
        "%=" => ("compound_assignment", &["/=", "+="]),
        "&=" => ("compound_assignment", &["|=", "^="]),
        "|=" => ("compound_assignment", &["&=", "^="]),
        "^=" => ("compound_assignment", &["&=", "|="]),
        "<<=" => ("compound_assignment", &[">>="]),
        ">>=" => ("compound_assignment", &["<<="]),
        "<" => ("relational", &["<=", ">"]),
        "<=" => ("relational", &["<", ">"]),
        ">" => ("relational", &[">=", "<"]),
        ">=" => ("relational", &[">", "<"]),
        "==" => ("relational", &["!="]),
        "!=" => ("relational", &["=="]),
        _ => return Vec::new(),
    };
    let by_zero = matches!(&*binary.right, Expr::Lit(right)
        if matches!(&right.lit, Lit::Int(int) if int.base10_digits() == "0"));
    replacements
        .iter()
        .filter(|new| !(by_zero && new.starts_with(['/', '%'])))
        .map(|new| swap(operator, binary, new, place))
        .collect()
}
