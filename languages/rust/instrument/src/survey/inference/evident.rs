//! Expressions whose type follows from what is written, whatever is done with them later.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::visit::Visit;
use syn::{BinOp, Expr};

use super::{Inference, is_a_bare_number};
use crate::syntax::{is_among, words};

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

/// The names of a file's functions, each with whether none of that name has type parameters.
pub(crate) struct ConcreteFunctions(BTreeMap<String, bool>);

impl ConcreteFunctions {
    pub(crate) fn of(file: &syn::File) -> Self {
        let mut found = Self(BTreeMap::new());
        found.visit_file(file);
        found
    }

    fn has(&self, name: &syn::Ident) -> bool {
        self.0.get(&name.to_string()) == Some(&true) && !is_among(name, CALLER_TYPED)
    }
}

impl Visit<'_> for ConcreteFunctions {
    fn visit_signature(&mut self, signature: &syn::Signature) {
        let is_concrete = signature.generics.lifetimes().count() == signature.generics.params.len();
        *self.0.entry(signature.ident.to_string()).or_insert(true) &= is_concrete;
    }
}

/// Whether a type has a `_` in it.
pub(super) fn has_a_hole(written: &syn::Type) -> bool {
    words(&written.to_token_stream().to_string()).any(|word| word == "_")
}

impl Inference<'_> {
    pub(super) fn is_evident(&self, expr: &Expr) -> bool {
        let is_number = |expr: &Expr| matches!(expr, Expr::Lit(_));
        match expr {
            Expr::Lit(literal) => !is_a_bare_number(&literal.lit),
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
                (is_among(&call.method, DETERMINED_METHODS) || self.functions.has(&call.method))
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
