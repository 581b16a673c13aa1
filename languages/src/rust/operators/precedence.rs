//! Swapping a binary operator without changing how the expression groups.

use syn::{Expr, ExprBinary};

use super::{Place, Proposal};
use crate::rust::syntax::{Change, Span};

const TIGHTEST_FIRST: &[&[&str]] = &[
    &["*", "/", "%"],
    &["+", "-"],
    &["<<", ">>"],
    &["&"],
    &["^"],
    &["|"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["&&"],
    &["||"],
];

/// Lower binds tighter. Assignments are the loosest.
fn looseness(symbol: &str) -> usize {
    let level = TIGHTEST_FIRST.iter().position(|symbols| symbols.contains(&symbol));
    level.unwrap_or(TIGHTEST_FIRST.len())
}

pub(super) fn symbol<'a>(binary: &ExprBinary, place: &Place<'a>) -> &'a str {
    Span::of(&binary.op).text(place.text)
}

pub(super) fn swap(
    operator: &'static str,
    binary: &ExprBinary,
    new: &str,
    place: &Place,
) -> Proposal {
    let (token, level) = (Span::of(&binary.op), looseness(new));
    let (left, right) = (Span::of(&binary.left), Span::of(&binary.right));
    let level_of = |operand: &Expr| match operand {
        Expr::Binary(inner) => Some(looseness(symbol(inner, place))),
        _ => None,
    };
    let regroups = match place.parent {
        Some(Expr::Binary(parent)) => {
            let outer = looseness(symbol(parent, place));
            let is_right_operand = Span::of(&parent.op).end <= left.start;
            level > outer || level == outer && is_right_operand
        }
        _ => false,
    };
    // After a type, `<` opens generic arguments.
    let after_a_type = matches!(new, "<" | "<<") && ends_with_a_cast(&binary.left);
    let bracketed = [
        (regroups, left.join(right)),
        (after_a_type || level_of(&binary.left).is_some_and(|inner| inner > level), left),
        (level_of(&binary.right).is_some_and(|inner| inner >= level), right),
    ];

    // `a+*p` must not become the comment `a/*p`.
    let would_glue = place.text[token.end..].starts_with(['*', '&', '|', '-', '<']);
    let mut changes =
        vec![Change::new(token, if would_glue { format!("{new} ") } else { new.into() })];
    for (_, span) in bracketed.into_iter().filter(|(needed, _)| *needed) {
        changes.push(Change::new(Span::at(span.start), "("));
        changes.push(Change::new(Span::at(span.end), ")"));
    }
    changes.sort_by_key(|change| change.span);
    let span = changes.iter().map(|change| change.span).fold(token, Span::join);
    Proposal::of_changes(operator, span, changes)
}

fn ends_with_a_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(_) => true,
        Expr::Binary(binary) => ends_with_a_cast(&binary.right),
        _ => false,
    }
}
