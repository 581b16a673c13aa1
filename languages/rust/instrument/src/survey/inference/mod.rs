//! Which code may tell the compiler a type that nothing else does.
//!
//! Behind a switch, dropped code still informs inference, so the switch can compile where the
//! plain edit cannot. Code that names only variables of evident type is spared a trial.

mod evident;
mod numbers;

use std::collections::HashSet;

use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Lit, Pat, Stmt};

pub(super) use self::evident::ConcreteFunctions;
use self::evident::has_a_hole;
pub(super) use self::numbers::Numbers;
use super::Returns;
use crate::syntax::{Span, braces, tail_of, words};

/// Where one function names a variable whose type its declaration leaves open, in order.
pub(super) struct OpenVariables(Vec<usize>);

impl OpenVariables {
    pub(super) fn are_named_in(&self, code: Span) -> bool {
        self.0.get(self.0.partition_point(|&at| at < code.start)).is_some_and(|&at| at < code.end)
    }
}

pub(super) fn variables(
    body: &Block,
    text: &str,
    returns: Returns,
    functions: &ConcreteFunctions,
) -> (OpenVariables, Numbers) {
    let (open, numbers) = Default::default();
    let mut inference = Inference { functions, open, numbers, statement: None };
    inference.visit_block(body);
    if let (Some(value), Returns::Named) = (tail_of(body), returns) {
        inference.numbers.note_typed(value);
    }
    let named = words(braces(body).text(text)).filter(|word| inference.open.contains(*word));
    let offsets = named.map(|word| word.as_ptr().addr() - text.as_ptr().addr());
    (OpenVariables(offsets.collect()), inference.numbers)
}

struct Inference<'a> {
    functions: &'a ConcreteFunctions,
    open: HashSet<String>,
    numbers: Numbers,
    statement: Option<&'a Stmt>,
}

impl Inference<'_> {
    /// `block` is the scope of the names, if they outlast their statement.
    fn bind(&mut self, pattern: &Pat, value: Option<&Expr>, block: Option<Span>) {
        let names = bindings(pattern);
        let is_written = matches!(pattern, Pat::Type(typed) if !has_a_hole(&typed.ty));
        let is_settled = is_written || value.is_some_and(|value| self.is_evident(value));
        if let Some(value) = value.filter(|_| is_written) {
            self.numbers.note_typed(value);
        }
        if let Some(statement) = self.statement {
            self.numbers.declare(&names, value.filter(|_| !is_settled), statement, block);
        }
        self.open.extend(names.into_iter().filter(|_| !is_settled));
    }

    /// Notes that two expressions have one type.
    fn equate(&mut self, one: &Expr, other: &Expr) {
        for (known, unknown) in [(one, other), (other, one)] {
            if self.is_evident(known) {
                self.numbers.note_typed(unknown);
            }
        }
    }
}

impl<'a> Visit<'a> for Inference<'a> {
    fn visit_block(&mut self, block: &'a Block) {
        let (outer, whole) = (self.statement, Some(braces(block)));
        for statement in &block.stmts {
            self.statement = Some(statement);
            self.visit_stmt(statement);
            match statement {
                Stmt::Local(local) if let Some(init) = &local.init => {
                    self.bind(&local.pat, Some(&init.expr), whole);
                }
                // `let x;` is open even with a type, as an edit may remove its only assignment.
                Stmt::Local(local) => self.open.extend(bindings(&local.pat)),
                _ => {}
            }
        }
        self.statement = outer;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Closure(closure) => {
                closure.inputs.iter().for_each(|input| self.bind(input, None, None))
            }
            Expr::ForLoop(each) => self.bind(&each.pat, Some(&each.expr), None),
            Expr::Let(test) => self.bind(&test.pat, Some(&test.expr), None),
            Expr::Match(choice) => {
                choice.arms.iter().for_each(|arm| self.bind(&arm.pat, Some(&choice.expr), None));
            }
            Expr::Assign(assignment) => self.equate(&assignment.left, &assignment.right),
            Expr::Binary(binary) if !is_a_shift(binary.op) => {
                self.equate(&binary.left, &binary.right);
            }
            Expr::Index(index) if self.is_evident(&index.expr) => {
                self.numbers.note_typed(&index.index)
            }
            Expr::Call(call) if self.is_evident(expr) => {
                call.args.iter().for_each(|argument| self.numbers.note_typed(argument));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

fn is_a_shift(operator: BinOp) -> bool {
    matches!(operator, BinOp::Shl(_) | BinOp::Shr(_) | BinOp::ShlAssign(_) | BinOp::ShrAssign(_))
}

/// `1` or `1.0`, but not `1u8`.
fn is_a_bare_number(literal: &Lit) -> bool {
    matches!(literal, Lit::Int(_) | Lit::Float(_)) && literal.suffix().is_empty()
}

fn bindings(pattern: &Pat) -> Vec<String> {
    let mut names = Bindings(Vec::new());
    names.visit_pat(pattern);
    names.0
}

struct Bindings(Vec<String>);

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        let name = syn::ext::IdentExt::unraw(&binding.ident).to_string();
        if !name.starts_with(char::is_uppercase) {
            self.0.push(name);
        }
        visit::visit_pat_ident(self, binding);
    }
}
