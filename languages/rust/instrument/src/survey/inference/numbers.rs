//! Variables that start as a number with no suffix, and the uses that evidently give them a type.
//!
//! A number that loses its only typed use becomes an `i32` or an `f64`, without an error. Behind a
//! narrow switch it would keep the type that the dropped code gave it.

use std::collections::HashMap;

use syn::{BinOp, Expr, Ident, Stmt};

use super::is_a_bare_number;
use crate::syntax::{Span, bytes_of, else_of, span_with_attributes, tail_of, words};

/// The number variables of one function. Those of one name are in the order of their declarations.
#[derive(Default)]
pub(crate) struct Numbers(HashMap<String, Vec<Variable>>);

struct Variable {
    declaration: Span,
    scope: Span,
    /// False for a variable that is recorded only because it shadows a number.
    is_a_number: bool,
    typed_at: Vec<Span>,
}

impl Numbers {
    /// `block` is the scope of the names, if they outlast their statement.
    pub(super) fn declare(
        &mut self,
        names: &[String],
        value: Option<&Expr>,
        statement: &Stmt,
        block: Option<Span>,
    ) {
        let is_a_number = value.is_some_and(|value| self.is_untyped(value));
        for name in names {
            if is_a_number || self.0.contains_key(name) {
                let declaration = span_with_attributes(statement);
                let scope = Span::new(declaration.start, block.unwrap_or(declaration).end);
                let variable = Variable { declaration, scope, is_a_number, typed_at: Vec::new() };
                self.0.entry(name.clone()).or_default().push(variable);
            }
        }
    }

    /// Notes that `expr` has a type which owes nothing to the numbers in it.
    pub(super) fn note_typed(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(named) if let Some(name) = named.path.get_ident() => {
                let used_at = bytes_of(name.span());
                let mut named = self.0.get_mut(&name.to_string()).into_iter().flatten();
                if let Some(variable) = named.rfind(|it| it.scope.contains(used_at)) {
                    variable.typed_at.push(used_at);
                }
            }
            _ => parts(expr).into_iter().for_each(|part| self.note_typed(part)),
        }
    }

    /// The first declaration of a number that may take its type from `gone` alone.
    pub(crate) fn typed_by(&self, gone: Span, text: &str) -> Option<Span> {
        if self.0.is_empty() {
            return None;
        }
        let (mut numbers, mut has_other_names) = (Vec::new(), false);
        for word in words(gone.text(text)).filter(|word| word.contains(char::is_alphabetic)) {
            let found = self.find(word, gone);
            match found.filter(|it| it.is_a_number && !gone.contains(it.declaration)) {
                Some(number) if number.typed_at.iter().all(|&at| gone.contains(at)) => {
                    numbers.push(number.declaration);
                }
                _ => has_other_names = true,
            }
        }
        numbers.into_iter().min().filter(|_| has_other_names)
    }

    fn is_untyped(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(literal) => is_a_bare_number(&literal.lit),
            Expr::Path(named) => {
                let find = |name: &Ident| self.find(&name.to_string(), bytes_of(name.span()));
                let found = named.path.get_ident().and_then(find);
                found.is_some_and(|it| it.is_a_number && it.typed_at.is_empty())
            }
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                call.mac.tokens.to_string().starts_with(|first: char| first.is_ascii_digit())
            }
            Expr::Tuple(tuple) => tuple.elems.iter().any(|part| self.is_untyped(part)),
            _ => {
                let parts = parts(expr);
                !parts.is_empty() && parts.into_iter().all(|part| self.is_untyped(part))
            }
        }
    }

    fn find(&self, name: &str, used_at: Span) -> Option<&Variable> {
        self.0.get(name)?.iter().rfind(|it| it.scope.contains(used_at))
    }
}

/// The expressions whose types make up that of `expr`.
fn parts(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Array(array) => array.elems.iter().collect(),
        Expr::Binary(binary) => match binary.op {
            BinOp::Shl(_) | BinOp::Shr(_) => vec![&binary.left],
            BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_) => {
                vec![&binary.left, &binary.right]
            }
            BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_) => {
                vec![&binary.left, &binary.right]
            }
            _ => Vec::new(),
        },
        Expr::Call(call) => {
            let is_a_variant = matches!(&*call.func, Expr::Path(named)
                if named.path.is_ident("Some") || named.path.is_ident("Ok"));
            call.args.iter().filter(|_| is_a_variant).collect()
        }
        Expr::If(it) => tail_of(&it.then_branch).into_iter().chain(else_of(it)).collect(),
        Expr::Match(choice) => choice.arms.iter().map(|arm| &*arm.body).collect(),
        Expr::Block(inner) => tail_of(&inner.block).into_iter().collect(),
        Expr::Index(index) => vec![&index.expr],
        Expr::Paren(inner) => vec![&inner.expr],
        Expr::Range(range) => range.start.iter().chain(&range.end).map(|end| &**end).collect(),
        Expr::Reference(reference) => vec![&reference.expr],
        Expr::Repeat(repeat) => vec![&repeat.expr],
        Expr::Tuple(tuple) => tuple.elems.iter().collect(),
        Expr::Unary(unary) => vec![&unary.expr],
        _ => Vec::new(),
    }
}
