//! The expressions that some code comes to before anything can stop it.

use quote::ToTokens;
use syn::{BinOp, Expr, Stmt};

use crate::syntax::{Span, span_of, starts_with_an_attribute};

/// Deeper expressions are seldom switched.
const DEEPEST: usize = 6;

pub(super) fn of_statement(statement: &Stmt, span: Span) -> Vec<Span> {
    let mut leads = value_of(statement).map_or(Vec::new(), of_expression);
    leads.push(span);
    leads
}

pub(super) fn value_of(statement: &Stmt) -> Option<&Expr> {
    match statement {
        Stmt::Local(local) => local.init.as_ref().map(|init| &*init.expr),
        Stmt::Expr(expr, _) => Some(expr),
        Stmt::Item(_) | Stmt::Macro(_) => None,
    }
}

pub(super) fn of_expression(expr: &Expr) -> Vec<Span> {
    let mut leads = Vec::new();
    let mut operands = vec![expr];
    for _ in 0..DEEPEST {
        let mut deeper = Vec::new();
        for operand in operands {
            // An operand with an attribute may not be compiled.
            if starts_with_an_attribute(operand) {
                break;
            }
            leads.push(span_of(operand));
            if !is_trivial(operand) {
                deeper = operands_of(operand);
                break;
            }
        }
        operands = deeper;
    }
    leads
}

/// The operands that `expr` always evaluates, in this order, before it does anything itself.
pub(super) fn operands_of(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Binary(binary) => match binary.op {
            BinOp::And(_) | BinOp::Or(_) => vec![&binary.left],
            // The order of a compound assignment depends on its types.
            _ if is_an_assignment(&binary.op) && !is_trivial(&binary.left) => Vec::new(),
            _ => vec![&binary.left, &binary.right],
        },
        Expr::Call(call) => std::iter::once(&*call.func).chain(&call.args).collect(),
        Expr::MethodCall(call) => std::iter::once(&*call.receiver).chain(&call.args).collect(),
        Expr::Struct(value) => {
            value.fields.iter().take_while(|it| it.attrs.is_empty()).map(|it| &it.expr).collect()
        }
        Expr::Tuple(tuple) => tuple.elems.iter().collect(),
        Expr::Return(jump) => jump.expr.as_deref().into_iter().collect(),
        Expr::Assign(syn::ExprAssign { right: first, .. })
        | Expr::Cast(syn::ExprCast { expr: first, .. })
        | Expr::Field(syn::ExprField { base: first, .. })
        | Expr::ForLoop(syn::ExprForLoop { expr: first, .. })
        | Expr::If(syn::ExprIf { cond: first, .. })
        | Expr::Let(syn::ExprLet { expr: first, .. })
        | Expr::Match(syn::ExprMatch { expr: first, .. })
        | Expr::Await(syn::ExprAwait { base: first, .. })
        | Expr::Paren(syn::ExprParen { expr: first, .. })
        | Expr::Reference(syn::ExprReference { expr: first, .. })
        | Expr::Try(syn::ExprTry { expr: first, .. })
        | Expr::Unary(syn::ExprUnary { expr: first, .. })
        | Expr::While(syn::ExprWhile { cond: first, .. }) => vec![first],
        _ => Vec::new(),
    }
}

fn is_trivial(expr: &Expr) -> bool {
    matches!(expr, Expr::Lit(_) | Expr::Path(_))
}

fn is_an_assignment(operator: &BinOp) -> bool {
    let symbol = operator.to_token_stream().to_string();
    symbol.ends_with('=') && !["==", "!=", "<=", ">="].contains(&&*symbol)
}
