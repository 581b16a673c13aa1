//! A statement removed.

use syn::{Expr, Macro, Stmt};

use super::{Family, Node, NodeContext, Proposal, Risk};
use crate::syntax::{is_among, span_with_attributes};

/// Other macros may declare names that the statements after them use.
const MACROS_THAT_DECLARE_NOTHING: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "eprint",
    "eprintln",
    "print",
    "println",
    "write",
    "writeln",
];

pub(super) const FAMILY: Family = Family { names: &["statement"], propose };

fn propose(node: Node, place: &NodeContext) -> Vec<Proposal> {
    let Node::Statement(statement) = node else { return Vec::new() };
    let span = span_with_attributes(statement);
    let is_removable = |call: &Macro| {
        call.path.get_ident().is_some_and(|name| is_among(name, MACROS_THAT_DECLARE_NOTHING))
            || place.exclusions.of_macro(call).is_some()
    };
    let risk = match statement {
        // Without the jump, the block has a type that it did not have.
        Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), Some(_)) => Risk::Unknown,
        Stmt::Expr(
            Expr::Assign(_)
            | Expr::Await(_)
            | Expr::Binary(_)
            | Expr::Call(_)
            | Expr::MethodCall(_)
            | Expr::Try(_),
            Some(_),
        ) => Risk::Drops(span),
        Stmt::Macro(call) if call.semi_token.is_some() && is_removable(&call.mac) => {
            Risk::Drops(span)
        }
        _ => return Vec::new(),
    };
    vec![Proposal::new("statement", span, "").risking(risk)]
}
