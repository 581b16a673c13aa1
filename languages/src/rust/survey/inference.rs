//! Which code may tell the compiler a type that nothing else does.
//!
//! Behind a switch, dropped code still informs inference, so the switch can compile where the
//! plain edit cannot. Code that names only variables of evident type is spared a trial.

use std::collections::{BTreeMap, HashSet};

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Generics, Lit, Pat, Stmt};

use super::Returns;
use super::numbers::Numbers;
use crate::rust::syntax::Span;

/// Standard methods whose result's type follows from the receiver's alone.
const DETERMINED_METHODS: &[&str] = &[
    "as_bytes",
    "as_slice",
    "as_str",
    "bytes",
    "char_indices",
    "chars",
    "clone",
    "cloned",
    "copied",
    "count",
    "ends_with",
    "enumerate",
    "expect",
    "first",
    "is_empty",
    "is_none",
    "is_some",
    "iter",
    "iter_mut",
    "last",
    "len",
    "lines",
    "next",
    "peek",
    "pop",
    "rev",
    "starts_with",
    "to_owned",
    "to_string",
    "trim",
    "trim_end",
    "trim_start",
    "unwrap",
];

/// Names that the standard library gives to methods whose caller picks the result's type.
const CALLER_TYPED: &[&str] = &[
    "as_mut", "as_ref", "borrow", "cast", "collect", "default", "from", "into", "new", "parse",
    "sum", "try_into",
];

/// The names under which a file defines functions without type parameters, and no others.
pub(super) struct ConcreteFunctions(BTreeMap<String, bool>);

impl ConcreteFunctions {
    pub(super) fn of(file: &syn::File) -> Self {
        let mut found = Self(BTreeMap::new());
        found.visit_file(file);
        found
    }

    fn has(&self, name: &syn::Ident) -> bool {
        let name = name.to_string();
        self.0.get(&name) == Some(&true) && !CALLER_TYPED.contains(&name.as_str())
    }
}

impl Visit<'_> for ConcreteFunctions {
    fn visit_signature(&mut self, signature: &syn::Signature) {
        *self.0.entry(signature.ident.to_string()).or_insert(true) &=
            is_concrete(&signature.generics);
    }
}

fn is_concrete(generics: &Generics) -> bool {
    generics.lifetimes().count() == generics.params.len()
}

/// The variables of one function whose type their declaration leaves open.
pub(super) struct OpenVariables(HashSet<String>);

impl OpenVariables {
    pub(super) fn are_named_in(&self, code: &str) -> bool {
        words(code).any(|word| self.0.contains(word))
    }
}

pub(super) fn variables(
    body: &Block,
    returns: Returns,
    functions: &ConcreteFunctions,
) -> (OpenVariables, Numbers) {
    let (open, numbers) = Default::default();
    let mut finder = Finder { functions, open, numbers, statement: None };
    finder.visit_block(body);
    if let (Some(Stmt::Expr(value, None)), Returns::Named) = (body.stmts.last(), returns) {
        finder.numbers.tell(value);
    }
    (OpenVariables(finder.open), finder.numbers)
}

pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

fn has_a_hole(written: &syn::Type) -> bool {
    words(&written.to_token_stream().to_string()).any(|word| word == "_")
}

struct Finder<'a> {
    functions: &'a ConcreteFunctions,
    open: HashSet<String>,
    numbers: Numbers,
    statement: Option<&'a Stmt>,
}

impl Finder<'_> {
    /// `block` is the one whose end the names last to, if they outlast their statement.
    fn bind(&mut self, pattern: &Pat, value: Option<&Expr>, block: Option<Span>) {
        let mut names = Names(Vec::new());
        names.visit_pat(pattern);
        let is_written = matches!(pattern, Pat::Type(typed) if !has_a_hole(&typed.ty));
        let is_settled = is_written || value.is_some_and(|value| self.is_evident(value));
        if let Some(value) = value.filter(|_| is_written) {
            self.numbers.tell(value);
        }
        if let Some(statement) = self.statement {
            self.numbers.declare(&names.0, value.filter(|_| !is_settled), statement, block);
        }
        self.open.extend(names.0.into_iter().filter(|_| !is_settled));
    }

    /// For two expressions of one type.
    fn equate(&mut self, one: &Expr, other: &Expr) {
        for (known, told) in [(one, other), (other, one)] {
            if self.is_evident(known) {
                self.numbers.tell(told);
            }
        }
    }

    fn is_evident(&self, expr: &Expr) -> bool {
        let is_number = |expr: &Expr| matches!(expr, Expr::Lit(_));
        match expr {
            Expr::Lit(literal) => {
                !matches!(literal.lit, Lit::Int(_) | Lit::Float(_))
                    || !literal.lit.suffix().is_empty()
            }
            Expr::Path(named) => named.path.get_ident().is_some_and(|name| {
                let name = name.to_string();
                name.starts_with(char::is_lowercase) && !self.open.contains(&name)
            }),
            Expr::Binary(binary) => match (&binary.op, &*binary.left, &*binary.right) {
                (BinOp::And(_) | BinOp::Or(_) | BinOp::Eq(_) | BinOp::Ne(_), ..) => true,
                (_, left, right) => {
                    self.is_evident(left) && (is_number(right) || self.is_evident(right))
                }
            },
            Expr::Call(call) => matches!(&*call.func, Expr::Path(named)
                if named.path.get_ident().is_some_and(|name| self.functions.has(name))),
            Expr::MethodCall(call) => {
                let is_determined = DETERMINED_METHODS.iter().any(|method| call.method == method);
                (is_determined || self.functions.has(&call.method))
                    && self.is_evident(&call.receiver)
            }
            Expr::Range(range) => {
                range.start.iter().chain(&range.end).any(|end| self.is_evident(end))
            }
            Expr::Cast(cast) => !has_a_hole(&cast.ty),
            Expr::Field(field) => self.is_evident(&field.base),
            Expr::Index(index) => self.is_evident(&index.expr),
            Expr::Paren(inner) => self.is_evident(&inner.expr),
            Expr::Reference(reference) => self.is_evident(&reference.expr),
            Expr::Try(tried) => self.is_evident(&tried.expr),
            Expr::Tuple(tuple) => tuple.elems.iter().all(|element| self.is_evident(element)),
            Expr::Unary(unary) => self.is_evident(&unary.expr),
            _ => false,
        }
    }
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_block(&mut self, block: &'a Block) {
        let (outer, whole) = (self.statement, Some(block.brace_token.span.join().into()));
        for statement in &block.stmts {
            self.statement = Some(statement);
            self.visit_stmt(statement);
            match statement {
                Stmt::Local(local) if let Some(init) = &local.init => {
                    self.bind(&local.pat, Some(&init.expr), whole);
                }
                // Whether it is ever assigned is in doubt too.
                Stmt::Local(local) => {
                    let mut names = Names(Vec::new());
                    names.visit_pat(&local.pat);
                    self.open.extend(names.0);
                }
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
            Expr::Index(index) if self.is_evident(&index.expr) => self.numbers.tell(&index.index),
            Expr::Call(call) if self.is_evident(expr) => {
                call.args.iter().for_each(|argument| self.numbers.tell(argument));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

fn is_a_shift(operator: BinOp) -> bool {
    matches!(operator, BinOp::Shl(_) | BinOp::Shr(_) | BinOp::ShlAssign(_) | BinOp::ShrAssign(_))
}

struct Names(Vec<String>);

impl Visit<'_> for Names {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        let name = syn::ext::IdentExt::unraw(&binding.ident).to_string();
        if !name.starts_with(char::is_uppercase) {
            self.0.push(name);
        }
        visit::visit_pat_ident(self, binding);
    }
}
