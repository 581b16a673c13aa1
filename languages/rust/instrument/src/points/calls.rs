//! Calls and traps. A call that nothing can keep from being made shares the cell of its statement.

use mutare_language::points::{Cell, SimplePoint, TrapCells};
use syn::{Expr, ExprMethodCall, Macro};

use super::Shape;
use super::finder::PointFinder;
use super::first_evaluated::operands_of;
use crate::syntax::{
    InsertionPoint, Span, bytes_of, is_among, last_name, span_of, span_of_call,
    starts_with_an_attribute, token_span,
};

const PANICS: &[&str] = &["panic", "todo", "unimplemented", "unreachable"];
const ASSERTIONS: &[&str] = &["assert", "assert_eq", "assert_ne"];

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
            Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => {
                _ = self.uncoerced.insert(unbracketed(inner))
            }
            Expr::Try(check) => {
                let first = self.mark(span_of(&check.expr), 3, Shape::Look);
                let span = last_link(&check.expr).join(token_span(&check.question_token));
                self.found.traps.push(TrapCells {
                    span,
                    passed: Some(first),
                    failed: first.plus(1),
                    unknown: None,
                });
            }
            Expr::MethodCall(call) if let Some(fails_on_error) = unwraps(call) => {
                let first = match self.plain_place(&call.receiver) {
                    None => self.mark(span_of(&call.receiver), 3, Shape::Look),
                    place => self.before(expr, 3, place),
                };
                let [passed, failed] =
                    [!fails_on_error, fails_on_error].map(|it| first.plus(it.into()));
                let unknown = Some(first.plus(2));
                self.found.traps.push(TrapCells {
                    span: last_link(expr),
                    passed: Some(passed),
                    failed,
                    unknown,
                });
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
            let first = self.mark(span, 2, Shape::Assertion);
            self.found.traps.push(TrapCells {
                span,
                passed: Some(first),
                failed: first.plus(1),
                unknown: None,
            });
        }
    }

    /// A call is made once the last operand that could stop it has been evaluated.
    fn call(&mut self, whole: &Expr, receiver: &Expr, arguments: &[&Expr]) {
        let cell = match arguments.iter().rfind(|it| may_stop(it)) {
            Some(last) if self.has_attributes(last) => {
                self.mark(span_of(last), 1, Shape::Impossible)
            }
            // All of it, since only there does the type that is expected bind.
            Some(last) => self.mark(span_of(last), 1, Shape::After),
            None => match (
                value_behind(receiver).filter(|it| may_stop(it)),
                self.started.get(&(whole as _)),
            ) {
                (Some(value), _) => self.mark(span_of(value), 1, Shape::After),
                (None, Some(&cell)) => cell,
                (None, None) => self.before(whole, 1, None),
            },
        };
        self.found.calls.push(SimplePoint { span: last_link(whole), cell });
    }

    fn before(&mut self, expr: &Expr, cells: u32, looked_at: Option<Span>) -> Cell {
        let is_coerced = !self.uncoerced.contains(&(expr as _));
        self.mark(span_of(expr), cells, Shape::Before { looked_at, is_coerced })
    }

    /// A variable or its field, with no comment. A look at it must not move it.
    fn plain_place(&self, expr: &Expr) -> Option<Span> {
        let is_a_variable = |it: &Expr| matches!(it, Expr::Path(_)) && !constructs(it);
        let is_plain = |span: &Span| !span.text(self.text()).contains(['/', '[']);
        Some(span_of(expr))
            .filter(|it| value_behind(expr).is_some_and(is_a_variable) && is_plain(it))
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
        Expr::Array(array) => array.elems.iter().any(may_stop),
        Expr::Range(range) => range.start.iter().chain(&range.end).any(|it| may_stop(it)),
        Expr::Struct(value) => {
            value.fields.iter().map(|it| &it.expr).chain(value.rest.as_deref()).any(may_stop)
        }
        _ => true,
    }
}

/// A receiver may be a place, which no call can be put around. This is what the place lies in.
fn value_behind(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Field(field) => value_behind(&field.base),
        Expr::Index(index) => value_behind(&index.expr),
        Expr::Paren(group) => value_behind(&group.expr),
        Expr::Unary(unary) if let syn::UnOp::Deref(_) = unary.op => value_behind(&unary.expr),
        // A project's own macro may stand for a place.
        Expr::Macro(call) if !call.mac.path.is_ident("format") => None,
        _ => Some(expr),
    }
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
    match (&*call.method.to_string(), call.args.len()) {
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
