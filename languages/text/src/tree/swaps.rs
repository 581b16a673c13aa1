//! Operators and literals, each replaced by another.

use super::{Grammar, Place};
use crate::operators::{Proposal, arithmetic, boolean, integer, logical, relational};

/// The nodes whose bare tokens are operators, and not brackets, signs or pointers.
const OPERATIONS: &[&str] = &[
    "assignment_expression",
    "assignment_statement",
    "augmented_assignment",
    "augmented_assignment_expression",
    "binary_expression",
    "binary_operator",
    "boolean_operator",
    "comparison_operator",
    "dec_statement",
    "inc_statement",
    "update_expression",
];
const NUMBERS: &[&str] = &["int_literal", "integer", "number", "number_literal"];

pub(super) fn propose(place: &Place) -> Vec<(&'static str, Proposal)> {
    let (kind, span) = (place.node.kind(), place.span());
    let (operator, others) = match kind {
        "true" | "false" if place.node.is_named() => {
            ("boolean", boolean::others(place.text_of(place.node)))
        }
        _ if NUMBERS.contains(&kind) || kind.ends_with("integer_literal") => {
            let digits = place.text_of(place.node).trim_start_matches(['-', '+']);
            let span = mutare_language::span::Span::new(span.end - digits.len(), span.end);
            // Python has no `01`, and Java's next `int` is no literal.
            let is_valid = |next: &String| {
                !matches!(
                    (place.grammar, &**next),
                    (Grammar::Python, "01") | (Grammar::Java, "2147483648")
                )
            };
            let next = integer::next(digits)
                .filter(is_valid)
                .map(|replacement| Proposal { span, replacement });
            return Vec::from_iter(next.map(|it| ("integer", it)));
        }
        _ if place.node.is_named() || !OPERATIONS.contains(&place.parent_kind()) => {
            return Vec::new();
        }
        "in" if place.grammar != Grammar::Python => return Vec::new(),
        "+" | "+=" if place.grammar.checks_types() && joins_strings(place) => return Vec::new(),
        _ if let others @ [_, ..] = logical::others(kind) => ("logical", others),
        _ if let others @ [_, ..] = relational::others(kind) => ("relational", others),
        _ => ("arithmetic", arithmetic::others(kind)),
    };
    others.iter().map(|other| (operator, Proposal::swap(span, other, place.text))).collect()
}

fn joins_strings(operator: &Place) -> bool {
    let side = |name| operator.parent?.child_by_field_name(name);
    let before = side("left").map(|left| left.child_by_field_name("right").unwrap_or(left));
    [before, side("right")].into_iter().flatten().any(|it| it.kind().ends_with("string_literal"))
}
