//! A constant or a macro that can stand in several versions at once.

use proc_macro2::TokenTree;
use syn::Item;

use super::name::Name;
use super::occurrences::evaluates;
use crate::survey::constants::may_not_end;
use crate::syntax::{Span, bytes_of, identifiers, span_of, span_with_attributes, token_span};

pub(crate) struct Definition {
    pub(crate) name: Name,
    /// The whole item, with its attributes.
    pub(crate) item: Span,
    /// What each version has a copy of: a constant's type and value, or a macro's rules.
    pub(crate) code: Span,
    /// A position in the file's `cfg` conditions.
    pub(crate) condition: usize,
    pub(crate) shape: Shape,
}

pub(crate) enum Shape {
    Constant {
        keyword: Span,
        name: Span,
    },
    /// With the opening bracket of each rule.
    Macro {
        matchers: Vec<Span>,
    },
}

impl Definition {
    /// `None` also if an edit could keep the compiler from ending, or if the standard library has
    /// the name too.
    pub(in crate::survey) fn of(item: &Item, condition: impl FnOnce() -> usize) -> Option<Self> {
        let (name, code, shape) = match item {
            Item::Const(it) if it.ident != "_" && !may_not_end(&it.expr) => {
                let (keyword, name) = (bytes_of(it.const_token.span), token_span(&it.ident));
                let code = token_span(&it.ty).join(span_of(&it.expr));
                (Name::Constant(it.ident.to_string()), code, Shape::Constant { keyword, name })
            }
            Item::Macro(it) => {
                let (name, words) = (it.ident.as_ref()?, identifiers(&it.mac.tokens));
                let sides = it.mac.tokens.clone().into_iter().filter_map(|token| match token {
                    TokenTree::Group(side) => Some(side),
                    _ => None,
                });
                let sides = Vec::from_iter(sides);
                if words.contains("const") || words.contains("static") || evaluates(name) {
                    return None;
                }
                let code = bytes_of(sides.first()?.span()).join(bytes_of(sides.last()?.span()));
                let matchers = sides.iter().step_by(2).map(|it| bytes_of(it.span_open())).collect();
                (Name::Macro(name.to_string()), code, Shape::Macro { matchers })
            }
            _ => return None,
        };
        Some(Self { name, item: span_with_attributes(item), code, condition: condition(), shape })
    }
}
