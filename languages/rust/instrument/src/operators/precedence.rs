//! Swapping or dropping an operator without changing how the expression groups.

use syn::{Expr, ExprBinary, MacroDelimiter};

use super::{NodeContext, Proposal};
use crate::syntax::{Change, Span, span_of, token_span};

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

pub(super) fn symbol<'a>(binary: &ExprBinary, place: &NodeContext<'a>) -> &'a str {
    token_span(&binary.op).text(place.text)
}

pub(super) fn swap(
    operator: &'static str,
    binary: &ExprBinary,
    new: &str,
    place: &NodeContext,
) -> Proposal {
    let (token, level) = (token_span(&binary.op), looseness(new));
    let (left, right) = (span_of(&binary.left), span_of(&binary.right));
    let level_of = |operand: &Expr| match operand {
        Expr::Binary(inner) => Some(looseness(symbol(inner, place))),
        _ => None,
    };
    let regroups = match place.parent {
        Some(Expr::Binary(parent)) => {
            let outer = looseness(symbol(parent, place));
            let is_right_operand = token_span(&parent.op).end <= left.start;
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

/// Whether `kept` needs brackets once what stands before it is gone. At the start of a statement,
/// `unsafe { a } == b` would end at the brace.
pub(super) fn may_end_a_statement(kept: &Expr, place: &NodeContext) -> bool {
    let first = std::iter::successors(Some(kept), |expr| match expr {
        Expr::Binary(binary) => Some(&binary.left),
        Expr::Call(call) => Some(&call.func),
        Expr::Cast(cast) => Some(&cast.expr),
        Expr::Index(index) => Some(&index.expr),
        _ => None,
    });
    let is_followed =
        matches!(place.parent, Some(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_)));
    first.skip(usize::from(!is_followed)).any(|expr| match expr {
        Expr::Block(_) | Expr::Const(_) | Expr::If(_) | Expr::Loop(_) => true,
        Expr::Match(_) | Expr::Unsafe(_) => true,
        Expr::Macro(call) => matches!(call.mac.delimiter, MacroDelimiter::Brace(_)),
        _ => false,
    })
}

/// Puts `kept` in brackets, the first of which takes the place of `gone`.
pub(super) fn bracketing(gone: Span, kept: Span) -> Vec<Change> {
    vec![Change::new(gone, "("), Change::new(Span::at(kept.end), ")")]
}

fn ends_with_a_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(_) => true,
        Expr::Binary(binary) => ends_with_a_cast(&binary.right),
        _ => false,
    }
}
