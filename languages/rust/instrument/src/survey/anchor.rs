//! The smallest expression around an edit that a `match` can wrap with no change of meaning.

use syn::{Expr, Stmt, UnOp};

use crate::syntax::{any_expr, is_among, last_name};

/// Methods whose results do nothing that can be observed when they are dropped.
const PLAIN_RESULTS: &[&str] = &[
    "abs",
    "as_bytes",
    "as_str",
    "bytes",
    "chars",
    "count",
    "first",
    "get",
    "iter",
    "last",
    "len",
    "max",
    "min",
    "next",
    "peek",
    "to_string",
    "trim",
];

/// `ancestors` are the expressions around `expr` that share its temporaries, outermost first.
pub(super) fn find<'a>(expr: &'a Expr, ancestors: &[&'a Expr]) -> &'a Expr {
    let mut anchor = expr;
    for (steps_out, &ancestor) in ancestors.iter().rev().enumerate() {
        if !is_constant(ancestor) {
            // `[1, 2].as_ptr()` borrows its receiver just as `&[1, 2]` does.
            let inner = ancestors.get(ancestors.len() - steps_out).copied().unwrap_or(expr);
            if matches!(ancestor, Expr::MethodCall(call) if call.method == "as_ptr")
                && is_constant(inner)
            {
                anchor = ancestor;
            }
            break;
        }
        // A literal takes its type from a cast and its range from a minus sign, and a borrowed
        // constant lives for ever. None of that passes through a `match`.
        if matches!(ancestor, Expr::Cast(_) | Expr::Unary(_) | Expr::Reference(_)) {
            anchor = ancestor;
        }
    }
    // A match arm drops its temporaries, which must live as long as they did without it.
    match ancestors.first() {
        Some(&root) if !is_place(root) && holds_temporaries(anchor) => root,
        _ => anchor,
    }
}

fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(named) => last_name(&named.path)
            .is_some_and(|name| name.to_string().starts_with(char::is_uppercase)),
        Expr::Array(array) => array.elems.iter().all(is_constant),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Block(block) => {
            matches!(&block.block.stmts[..], [Stmt::Expr(only, None)] if is_constant(only))
        }
        Expr::Call(call) => is_constant(&call.func) && call.args.iter().all(is_constant),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Paren(inner) => is_constant(&inner.expr),
        Expr::Reference(reference) => is_constant(&reference.expr),
        Expr::Repeat(repeat) => is_constant(&repeat.expr),
        Expr::Struct(literal) => literal.fields.iter().all(|field| is_constant(&field.expr)),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_constant(&unary.expr),
        _ => false,
    }
}

fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Field(_) | Expr::Index(_) | Expr::Path(_) => true,
        Expr::Paren(inner) => is_place(&inner.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// Whether `expr` makes a value, borrows it and leaves it for the statement to drop.
pub(super) fn holds_temporaries(expr: &Expr) -> bool {
    any_expr(expr, |expr| {
        let borrowed = match expr {
            Expr::Closure(_) => return Some(false),
            Expr::Field(field) => &field.base,
            Expr::Index(index) => &index.expr,
            Expr::MethodCall(call) => &call.receiver,
            Expr::Reference(reference) => &reference.expr,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => &unary.expr,
            _ => return None,
        };
        may_have_a_destructor(borrowed).then_some(true)
    })
}

/// Whether a statement that needs no `;` would, at the end of its block, drop something later.
pub(super) fn keeps_temporaries_as_a_tail(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(expr, None) => keeps_temporaries(expr),
        Stmt::Macro(call) => call.semi_token.is_none(),
        _ => false,
    }
}

fn keeps_temporaries(expr: &Expr) -> bool {
    let examined = match expr {
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            return block.stmts.last().is_some_and(keeps_temporaries_as_a_tail);
        }
        Expr::If(choice) if let Expr::Let(test) = &*choice.cond => &test.expr,
        Expr::Match(choice) => &choice.expr,
        Expr::ForLoop(_) | Expr::If(_) | Expr::Loop(_) | Expr::While(_) => return false,
        _ => return holds_temporaries(expr),
    };
    holds_temporaries(examined) || may_have_a_destructor(examined)
}

fn may_have_a_destructor(expr: &Expr) -> bool {
    match expr {
        Expr::MethodCall(call) => !is_among(&call.method, PLAIN_RESULTS),
        Expr::Await(_) | Expr::Call(_) | Expr::Macro(_) | Expr::Struct(_) | Expr::Try(_) => true,
        Expr::Paren(inner) => may_have_a_destructor(&inner.expr),
        _ => false,
    }
}
