//! Calls and traps. A call that nothing can keep from being made shares the cell of its statement.

use mutare_language::points::{Cell, SimplePoint, TrapCells};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, ExprMethodCall, Lit, Macro, UnOp};

use super::Shape;
use super::finder::PointFinder;
use super::first_evaluated::operands_of;
use crate::syntax::{
    InsertionPoint, Span, bytes_of, is_among, is_punct, last_name, span_of, span_of_call,
    starts_with_an_attribute, tail_of, token_span,
};

const PANICS: &[&str] = &["panic", "todo", "unimplemented", "unreachable"];
const ASSERTIONS: &[&str] = &["assert", "assert_eq", "assert_ne"];
const VALUES: &[&str] = &["format", "matches", "vec", "write", "writeln"];

impl PointFinder<'_> {
    /// Notes that `cell` is hit exactly when `expr` starts, and so when its first operands do.
    pub(super) fn starts(&mut self, expr: &Expr, cell: Cell) {
        self.started.insert(expr, cell);
        for operand in operands_of(expr) {
            if self.has_attributes(operand) {
                break;
            }
            self.starts(operand, cell);
            if may_stop(operand) {
                break;
            }
        }
    }

    /// Takes any expression, before its operands.
    pub(super) fn call_or_trap(&mut self, expr: &Expr) {
        match expr {
            Expr::Unary(unary) if let UnOp::Deref(_) = unary.op => {}
            Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => {
                _ = self.uncoerced.insert(unbracketed(inner))
            }
            Expr::Try(check) => {
                let span = last_link(&check.expr).join(token_span(&check.question_token));
                let first = self.mark(span_of(&check.expr), 3, Shape::Look);
                self.found.traps.push(TrapCells::checking(span, first));
            }
            Expr::MethodCall(call) if let Some(fails_on_error) = unwraps(call) => {
                self.unwrap(expr, call, fails_on_error)
            }
            Expr::MethodCall(call) => self.call(expr, &call.receiver, &Vec::from_iter(&call.args)),
            Expr::Call(call) if !constructs(&call.func) => {
                self.call(expr, &call.func, &Vec::from_iter(&call.args))
            }
            Expr::Macro(call) => {
                self.macro_trap(&call.mac, self.started.get(&(expr as _)).copied())
            }
            _ => {}
        }
    }

    /// `start` is the cell that is hit when the macro's call is.
    pub(super) fn macro_trap(&mut self, call: &Macro, start: Option<Cell>) {
        let (Some(name), span) = (last_name(&call.path), span_of_call(call)) else { return };
        if is_among(name, PANICS) {
            let failed = start.unwrap_or_else(|| {
                self.entry(InsertionPoint::Expression(span), String::new(), Vec::new())
            });
            self.found.traps.push(TrapCells::raising(span, failed));
        } else if is_among(name, ASSERTIONS) {
            let shape =
                if may_jump(call.tokens.clone()) { Shape::Impossible } else { Shape::Assertion };
            let first = self.mark(span, 2, shape);
            self.found.traps.push(TrapCells::checking(span, first));
        }
    }

    /// The method may take a place by reference, so a mark must neither move one nor evaluate it again.
    fn unwrap(&mut self, whole: &Expr, call: &ExprMethodCall, fails_on_error: bool) {
        let (receiver, is_coerced) = (unbracketed(&call.receiver), self.is_coerced(whole));
        let (span, shape) = match receiver {
            _ if may_jump(call.args.to_token_stream()) => (span_of(whole), Shape::Impossible),
            Expr::Await(_) | Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) => {
                (span_of(receiver), Shape::Look)
            }
            Expr::Path(name) if name.path.get_ident().is_some() && !constructs(receiver) => {
                (span_of(whole), Shape::Before { looked_at: Some(span_of(receiver)), is_coerced })
            }
            _ => {
                let is_possible = is_coerced && !may_jump(receiver.to_token_stream());
                let first = self.mark(
                    span_of(whole),
                    2,
                    if is_possible { Shape::Guarded } else { Shape::Impossible },
                );
                return self.found.traps.push(TrapCells::checking(last_link(whole), first));
            }
        };
        let first = self.mark(span, 3, shape);
        let [passed, failed] = [!fails_on_error, fails_on_error].map(|it| first.plus(it.into()));
        let unknown = Some(first.plus(2));
        self.found.traps.push(TrapCells {
            span: last_link(whole),
            passed: Some(passed),
            failed,
            unknown,
        });
    }

    /// A call is made once the last operand that could stop it has been evaluated. An argument is
    /// wrapped whole, since only there does the type that is expected bind.
    fn call(&mut self, whole: &Expr, receiver: &Expr, arguments: &[&Expr]) {
        let argument = arguments.iter().copied().rfind(|it| may_stop(it));
        let cell = match (
            argument.or_else(|| last_value_in(receiver)),
            self.started.get(&(whole as _)),
        ) {
            (Some(last), _) => {
                // A project's own macro may stand for a place.
                let may_be_a_place = argument.is_none()
                    && matches!(last, Expr::Macro(it) if !it.mac.path.get_ident().is_some_and(|it| is_among(it, VALUES)));
                let is_possible =
                    !may_be_a_place && !self.has_attributes(last) && !ends_in_a_closure(last);
                self.mark(
                    span_of(last),
                    1,
                    if is_possible { Shape::After } else { Shape::Impossible },
                )
            }
            (None, Some(&cell)) => cell,
            (None, None) => {
                let shape = Shape::Before { looked_at: None, is_coerced: self.is_coerced(whole) };
                self.mark(span_of(whole), 1, shape)
            }
        };
        self.found.calls.push(SimplePoint { span: last_link(whole), cell });
    }

    fn is_coerced(&self, expr: &Expr) -> bool {
        !self.uncoerced.contains(&(expr as _))
    }

    /// What has them may not be compiled.
    fn has_attributes(&self, expr: &Expr) -> bool {
        self.may_have_attributes && starts_with_an_attribute(expr)
    }
}

/// Whether control may enter the expression and never leave it with a value.
fn may_stop(expr: &Expr) -> bool {
    match expr {
        Expr::Async(_) | Expr::Closure(_) | Expr::Const(_) | Expr::Lit(_) | Expr::Path(_) => false,
        Expr::Call(call) if !constructs(&call.func) => true,
        Expr::Call(_)
        | Expr::Cast(_)
        | Expr::Field(_)
        | Expr::Paren(_)
        | Expr::Reference(_)
        | Expr::Tuple(_)
        | Expr::Unary(_) => operands_of(expr).into_iter().any(may_stop),
        // It may have to stay a constant.
        Expr::Binary(_) if is_a_constant(expr) => false,
        Expr::Array(array) => array.elems.iter().any(may_stop),
        Expr::Range(range) => range.start.iter().chain(&range.end).any(|it| may_stop(it)),
        Expr::Struct(value) => {
            value.fields.iter().map(|it| &it.expr).chain(value.rest.as_deref()).any(may_stop)
        }
        _ => true,
    }
}

fn is_a_constant(expr: &Expr) -> bool {
    match unbracketed(expr) {
        Expr::Binary(it) => is_a_constant(&it.right) && is_a_constant(&it.left),
        other => matches!(other, Expr::Lit(_)) || constructs(other),
    }
}

/// A receiver may be a place, which no call can be put around. This is the last part of it that may stop.
fn last_value_in(expr: &Expr) -> Option<&Expr> {
    match unbracketed(expr) {
        Expr::Field(field) => last_value_in(&field.base),
        Expr::Index(index) if may_stop(&index.index) => Some(&index.index),
        Expr::Index(index) => last_value_in(&index.expr),
        Expr::Unary(unary) if let UnOp::Deref(_) = unary.op => last_value_in(&unary.expr),
        value => Some(value).filter(|it| may_stop(it)),
    }
}

/// Its parameters get their types from the callee, but not through another call.
fn ends_in_a_closure(expr: &Expr) -> bool {
    matches!(expr, Expr::Block(inner) if matches!(tail_of(&inner.block), Some(Expr::Closure(_))))
}

/// Whether the code may be left by other means than a panic, which a guard would take for a failure.
fn may_jump(code: TokenStream) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Group(group) => may_jump(group.stream()),
        TokenTree::Ident(word) => is_among(&word, &["await", "break", "continue", "return"]),
        other => is_punct(&other, '?'),
    })
}

fn unbracketed(expr: &Expr) -> &Expr {
    if let Expr::Paren(group) = expr { unbracketed(&group.expr) } else { expr }
}

/// As `Some` and `Self` do. A constant's name passes too.
fn constructs(function: &Expr) -> bool {
    let Expr::Path(function) = function else { return false };
    last_name(&function.path).is_some_and(|it| it.to_string().starts_with(char::is_uppercase))
}

/// If the method unwraps: whether it is an error that makes it fail.
fn unwraps(call: &ExprMethodCall) -> Option<bool> {
    let is_text = |it: &Expr| {
        matches!(it, Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }) | Expr::Reference(_))
    };
    match (&*call.method.to_string(), call.args.len()) {
        // As a parser's `self.lexer.expect(Token::Comma)`.
        ("expect", 1)
            if matches!(&*call.receiver, Expr::Field(_) | Expr::Index(_))
                && !is_text(&call.args[0]) =>
        {
            None
        }
        ("unwrap", 0) | ("expect", 1) => Some(true),
        ("unwrap_err", 0) | ("expect_err", 1) => Some(false),
        _ => None,
    }
}

/// In a chain, a call starts at its method's name, which may have a line of its own.
fn last_link(expr: &Expr) -> Span {
    match expr {
        Expr::MethodCall(call) => {
            token_span(&call.method).join(bytes_of(call.paren_token.span.close()))
        }
        Expr::Await(waiting) => last_link(&waiting.base).join(token_span(&waiting.await_token)),
        _ => span_of(expr),
    }
}
