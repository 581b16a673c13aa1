//! The values at which a mutant and the original differ, where that is certain.
//!
//! A probe watches comparisons, and records how their operands were ordered. A test that showed
//! none of the orders that separate a mutant runs exactly as it does without it.

use std::collections::HashSet;

use syn::{BinOp, Expr, ExprBinary, UnOp};

use super::Edit;
use super::pure::PureExpressions;
use crate::operators::{Node, Proposal};
use crate::syntax::{Span, span_of, token_span, words};

/// A comparison, or a flag, which is compared with `true`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comparison {
    pub(crate) whole: Span,
    pub(crate) operator: Option<Span>,
}

/// A set of bits, in the order of a watch's cells in the runtime.
pub(crate) type Orders = u8;
const LESS: Orders = 1;
const EQUAL: Orders = 2;
const GREATER: Orders = 4;
/// The operands have no order, or are not primitives, so that the operator runs user code.
const UNKNOWN: Orders = 8;

/// Each link of a chain lists the comparisons before it, so a longer chain would cost its square.
const MOST_COMPARISONS: usize = 32;

/// The comparisons and orders at which a mutant may differ. Empty if that is not known.
pub(super) fn of(
    node: Node,
    proposal: &Proposal,
    text: &str,
    pure: &PureExpressions,
) -> Vec<(Comparison, Orders)> {
    let mut found = Vec::new();
    let mut when = |expr, value| orders_that_give(expr, value, pure, &mut found);
    let [first, ..] = &proposal.changes[..] else { return Vec::new() };
    let is_known = match (node, proposal.operator) {
        (Node::Condition(test), "condition" | "match_guard") => {
            first.text.trim().parse().is_ok_and(|forced: bool| when(test, !forced))
        }
        (Node::Expression(Expr::Binary(lazy)), "logical" | "logical_operand") => {
            // An operand matters only when it settles the whole.
            let settling = matches!(lazy.op, BinOp::Or(_));
            let drops_the_left = first.span.start == span_of(&lazy.left).start;
            match proposal.operator {
                "logical" => when(&lazy.left, settling) && when(&lazy.right, settling),
                _ if drops_the_left => when(&lazy.left, settling),
                _ => when(&lazy.right, settling),
            }
        }
        (Node::Expression(Expr::Binary(binary)), "relational") => {
            let token = token_span(&binary.op);
            let new = proposal.changes.iter().find(|change| change.span == token);
            let differing =
                orders_of(token.text(text)).zip(new.and_then(|it| orders_of(it.text.trim())));
            let moves_the_boundary = differing.is_some_and(|(old, new)| old ^ new == EQUAL);
            found.push((Comparison::of(binary), EQUAL | UNKNOWN));
            moves_the_boundary && can_be_borrowed_together(binary, text)
        }
        _ => false,
    };
    if is_known { found } else { Vec::new() }
}

pub(super) fn count(edits: &[Edit]) -> u32 {
    let watches = edits.iter().flat_map(|edit| &edit.separation).map(|(watch, _)| watch);
    watches.collect::<HashSet<_>>().len() as u32
}

impl Comparison {
    fn of(comparison: &ExprBinary) -> Self {
        let whole = span_of(&comparison.left).join(span_of(&comparison.right));
        Self { whole, operator: Some(token_span(&comparison.op)) }
    }
}

/// Adds orders to `found`, one of which is recorded whenever `expr` gives `value`. Returns false if
/// leaving `expr` out might change anything but the value.
fn orders_that_give(
    expr: &Expr,
    value: bool,
    pure: &PureExpressions,
    found: &mut Vec<(Comparison, Orders)>,
) -> bool {
    let (watch, when_true) = match expr {
        Expr::Paren(inner) => return orders_that_give(&inner.expr, value, pure, found),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
            return orders_that_give(&unary.expr, !value, pure, found);
        }
        Expr::Binary(lazy) if matches!(lazy.op, BinOp::And(_) | BinOp::Or(_)) => {
            let start = found.len();
            let is_pure = orders_that_give(&lazy.left, value, pure, found);
            // `a && b` is true, and `a || b` false, only if the right operand is.
            if value == matches!(lazy.op, BinOp::And(_)) {
                found[start..].iter_mut().for_each(|(_, orders)| *orders = UNKNOWN);
            }
            return is_pure && orders_that_give(&lazy.right, value, pure, found);
        }
        Expr::Binary(binary) if pure.is(&binary.left) && pure.is(&binary.right) => {
            let symbol = quote::ToTokens::to_token_stream(&binary.op).to_string();
            let Some(orders) = orders_of(&symbol) else { return false };
            (Comparison::of(binary), orders)
        }
        Expr::Path(_) | Expr::Field(_) if pure.is(expr) => {
            (Comparison { whole: span_of(expr), operator: None }, EQUAL)
        }
        _ => return false,
    };
    let orders = if value { when_true } else { (LESS | EQUAL | GREATER) ^ when_true };
    found.push((watch, orders | UNKNOWN));
    found.len() <= MOST_COMPARISONS
}

/// The orders for which a comparison is true.
fn orders_of(symbol: &str) -> Option<Orders> {
    Some(match symbol {
        "<" => LESS,
        "<=" => LESS | EQUAL,
        "==" => EQUAL,
        "!=" => LESS | GREATER,
        ">=" => EQUAL | GREATER,
        ">" => GREATER,
        _ => return None,
    })
}

/// A watch borrows the left operand while it evaluates the right, which must then neither change
/// the left nor await. This cautious guess saves failed builds.
fn can_be_borrowed_together(comparison: &ExprBinary, text: &str) -> bool {
    let right = span_of(&comparison.right).text(text);
    let is_a_value = matches!(
        &*comparison.left,
        Expr::Binary(_) | Expr::Call(_) | Expr::Cast(_) | Expr::Lit(_) | Expr::MethodCall(_)
    );
    let only_reads = !right.replace(".len()", "").contains(['(', '{', '!']);
    (is_a_value || only_reads) && words(right).all(|word| word != "await")
}
