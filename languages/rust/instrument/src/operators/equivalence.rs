//! Edits that the code around them shows to change nothing.

use quote::ToTokens;
use syn::visit::Visit;
use syn::{Arm, Block, Expr, ExprBinary, ExprIf, Lit, Pat, Stmt};

use super::{Node, NodeContext, Proposal};
use crate::syntax::{any_expr, else_of, span_with_attributes, token_span, words};

pub(crate) fn changes_nothing(node: Node, proposal: &Proposal, place: &NodeContext) -> bool {
    match node {
        Node::Expression(Expr::Binary(binary)) => {
            let symbol = token_span(&binary.op);
            let new = proposal
                .changes
                .iter()
                .find(|it| it.span == symbol)
                .map_or("", |it| it.text.trim());
            let mut both = [symbol.text(place.text), new];
            both.sort_unstable();
            match (both, place.parent) {
                (["<", "<="] | [">", ">="], Some(Expr::If(choice))) => is_a_clamp(choice, binary),
                _ => is_neutral(binary, both.map(|it| it.trim_end_matches('='))),
            }
        }
        Node::Expression(Expr::Match(choice)) | Node::Returned(Expr::Match(choice))
            if proposal.operator == "match_arm" =>
        {
            let from = choice
                .arms
                .partition_point(|it| span_with_attributes(it).start < proposal.span.start);
            is_as_the_fallback(&choice.arms[from..])
        }
        _ => false,
    }
}

/// Whether an operand makes both operators give the same. Another type may give them any meaning.
fn is_neutral(binary: &ExprBinary, operators: [&str; 2]) -> bool {
    if !is_a_number(&binary.left) || !is_a_number(&binary.right) {
        return false;
    }
    let [left, right] = [&binary.left, &binary.right].map(|it| integer(it));
    match operators {
        ["+", "-"] => right == Some(0),
        ["*", "/"] => right == Some(1) || text(&binary.right) == "1.0",
        ["<<", ">>"] | ["^", "|"] => right == Some(0) || left == Some(0),
        _ => false,
    }
}

fn is_a_number(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(group) => is_a_number(&group.expr),
        _ => matches!(expr, Expr::Cast(_) | Expr::Lit(_)),
    }
}

/// As `if x > 9 { 9 } else { x }` or `if x > 9 { x = 9 }`. Only integers that are equal are the same.
fn is_a_clamp(choice: &ExprIf, comparison: &ExprBinary) -> bool {
    let (limit, value) = match (&*comparison.left, &*comparison.right) {
        (limit, value) | (value, limit) if integer(limit).is_some() => (limit, value),
        _ => return false,
    };
    let is_computed = |it: &Expr| {
        (!matches!(it, Expr::Field(_) | Expr::Path(_) | Expr::Unary(_))).then_some(true)
    };
    let are_the_operands =
        |one: &Expr, other: &Expr| [text(one), text(other)] == [text(value), text(limit)];
    !any_expr(value, is_computed)
        && match (only(&choice.then_branch), else_of(choice)) {
            // Writing through a field or a pointer may run code.
            (Some(Expr::Assign(set)), None) => {
                matches!(value, Expr::Path(_)) && are_the_operands(&set.left, &set.right)
            }
            (Some(one), Some(Expr::Block(otherwise))) => only(&otherwise.block)
                .is_some_and(|other| are_the_operands(one, other) || are_the_operands(other, one)),
            _ => false,
        }
}

/// Whether the first arm does what each later one does, up to `_`, with the same variables.
fn is_as_the_fallback(arms: &[Arm]) -> bool {
    let Some(body) = arms.first().map(|it| text(&it.body)) else { return false };
    let is_alike =
        |arm: &&Arm| arm.attrs.is_empty() && text(&arm.body) == body && only_compares(&arm.pat);
    !words(&body).any(|it| it == "line" || it == "column")
        && arms.iter().take_while(is_alike).any(|it| matches!(it.pat, Pat::Wild(_)))
}

fn only_compares(pattern: &Pat) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_pat(&mut self, pattern: &Pat) {
            self.0 &= match pattern {
                Pat::Ident(name) => name.ident.to_string().starts_with(char::is_uppercase),
                other => !matches!(other, Pat::Guard(_) | Pat::Macro(_)),
            };
            syn::visit::visit_pat(self, pattern);
        }
    }
    let mut search = Search(true);
    search.visit_pat(pattern);
    search.0
}

fn only(block: &Block) -> Option<&Expr> {
    if let [Stmt::Expr(expr, _)] = &block.stmts[..] { Some(expr) } else { None }
}

fn integer(expr: &Expr) -> Option<u128> {
    match expr {
        // `0f32` is read as an integer too.
        Expr::Lit(it)
            if let Lit::Int(int) = &it.lit
                && !int.suffix().starts_with('f') =>
        {
            int.base10_parse().ok()
        }
        _ => None,
    }
}

fn text(expr: &Expr) -> String {
    expr.to_token_stream().to_string()
}
