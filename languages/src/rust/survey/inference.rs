//! Which code may tell the compiler a type that nothing else does.
//!
//! Behind a switch, dropped code still informs inference, so the switch can compile where the
//! plain edit cannot. Code that names only variables of evident type is spared a trial.

use std::collections::{BTreeMap, HashSet};

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Generics, Lit, Pat};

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
#[derive(Default)]
pub(super) struct OpenVariables {
    all: HashSet<String>,
    /// Those that start as a number with no suffix.
    numbers: HashSet<String>,
}

impl OpenVariables {
    pub(super) fn of(block: &syn::Block, functions: &ConcreteFunctions) -> Self {
        let mut finder = Finder { functions, open: HashSet::new(), numbers: HashSet::new() };
        finder.visit_block(block);
        Self { all: finder.open, numbers: finder.numbers }
    }

    pub(super) fn are_named_in(&self, code: &str) -> bool {
        words(code).any(|word| self.all.contains(word))
    }

    /// Whether `code` brings such a number together with some other name.
    pub(super) fn may_type_a_number(&self, code: &str) -> bool {
        let names = || words(code).filter(|word| word.starts_with(char::is_alphabetic));
        names().any(|name| self.numbers.contains(name))
            && names().any(|name| !self.numbers.contains(name))
    }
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
    numbers: HashSet<String>,
}

impl Finder<'_> {
    fn bind(&mut self, pattern: &Pat, value: Option<&Expr>) {
        let is_settled = match pattern {
            Pat::Type(typed) if !has_a_hole(&typed.ty) => true,
            _ => value.is_some_and(|value| self.is_evident(value)),
        };
        if !is_settled {
            Names(&mut self.open).visit_pat(pattern);
            if matches!(value, Some(Expr::Lit(_))) {
                Names(&mut self.numbers).visit_pat(pattern);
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

impl Visit<'_> for Finder<'_> {
    fn visit_local(&mut self, local: &syn::Local) {
        visit::visit_local(self, local);
        match &local.init {
            Some(init) => self.bind(&local.pat, Some(&init.expr)),
            // Whether it is ever assigned is in doubt too.
            None => Names(&mut self.open).visit_pat(&local.pat),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Closure(closure) => {
                closure.inputs.iter().for_each(|input| self.bind(input, None))
            }
            Expr::ForLoop(each) => self.bind(&each.pat, Some(&each.expr)),
            Expr::Let(test) => self.bind(&test.pat, Some(&test.expr)),
            Expr::Match(choice) => {
                choice.arms.iter().for_each(|arm| self.bind(&arm.pat, Some(&choice.expr)));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

struct Names<'a>(&'a mut HashSet<String>);

impl Visit<'_> for Names<'_> {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        let name = syn::ext::IdentExt::unraw(&binding.ident).to_string();
        if !name.starts_with(char::is_uppercase) {
            self.0.insert(name);
        }
        visit::visit_pat_ident(self, binding);
    }
}
