//! Expressions whose evaluation is sure to run no code and to change nothing.

use syn::{Expr, Fields, ImplItem, Item, ItemImpl, Member, Type, UnOp};

use crate::syntax::{Span, braces, token_span, words};

/// The methods of a file in which `self` is a struct of that file, each with the struct's fields.
/// Any other field may be reached through `Deref`.
pub(super) struct PureExpressions(Vec<(Span, Vec<String>)>);

impl PureExpressions {
    pub(super) fn of(file: &syn::File, text: &str) -> Self {
        let mut methods = Vec::new();
        for item in &file.items {
            let Item::Impl(block) = item else { continue };
            let Some(fields) = fields_of_self(block, file) else { continue };
            for member in &block.items {
                let ImplItem::Fn(method) = member else { continue };
                let receiver = method.sig.receiver();
                let has_a_plain_self =
                    receiver.is_some_and(|it| !token_span(it).text(text).contains(':'));
                let body = braces(&method.block);
                let has_another = words(body.text(text)).any(|it| it == "impl" || it == "trait");
                if has_a_plain_self && !has_another {
                    methods.push((body, fields.clone()));
                }
            }
        }
        Self(methods)
    }

    pub(super) fn is(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Cast(cast) => self.is(&cast.expr),
            Expr::Paren(inner) => self.is(&inner.expr),
            Expr::Unary(unary) => {
                matches!((&unary.op, &*unary.expr), (UnOp::Neg(_), Expr::Lit(_)))
            }
            Expr::Field(field) => {
                let Member::Named(name) = &field.member else { return false };
                let place = token_span(name);
                let later = self.0.partition_point(|(body, _)| body.end <= place.start);
                matches!(&*field.base, Expr::Path(base) if base.path.is_ident("self"))
                    && self.0.get(later).is_some_and(|(body, fields)| {
                        body.contains(place) && fields.iter().any(|known| name == known)
                    })
            }
            _ => false,
        }
    }
}

/// The fields of the `impl`'s struct that exist in every configuration.
fn fields_of_self(block: &ItemImpl, file: &syn::File) -> Option<Vec<String>> {
    let Type::Path(owner) = &*block.self_ty else { return None };
    let name = &owner.path.segments.first().filter(|_| owner.path.segments.len() == 1)?.ident;
    let declared = file.items.iter().find_map(|item| match item {
        Item::Struct(declared) if declared.ident == *name => Some(declared),
        _ => None,
    })?;
    let is_shadowed = block.generics.type_params().any(|parameter| parameter.ident == *name);
    let Fields::Named(fields) = &declared.fields else { return None };
    let is_certain = |attributes: &[syn::Attribute]| {
        let harmless = ["allow", "derive", "doc", "must_use", "non_exhaustive"];
        attributes.iter().all(|it| harmless.iter().any(|name| it.path().is_ident(name)))
    };
    let certain = fields.named.iter().filter(|field| is_certain(&field.attrs));
    let names = certain.filter_map(|field| Some(field.ident.as_ref()?.to_string()));
    (!is_shadowed && is_certain(&declared.attrs)).then(|| names.collect())
}
