//! What attributes say about the code under them.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, MetaList, Token};

const TEST_ATTRIBUTES: &[&str] =
    &["test", "bench", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test"];

const INERT_ATTRIBUTES: &[&str] = &[
    "allow",
    "cfg",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "must_use",
    "rustfmt",
    "track_caller",
    "warn",
];

/// Whether the code under `attribute` exists only for tests.
pub(crate) fn marks_test_code(attribute: &Attribute) -> bool {
    let name = attribute.path().segments.last().map(|segment| &segment.ident);
    name.is_some_and(|name| TEST_ATTRIBUTES.iter().any(|test| name == test))
        || match &attribute.meta {
            Meta::List(list) if list.path.is_ident("cfg") => arguments(list).iter().any(needs_test),
            _ => false,
        }
}

fn needs_test(predicate: &Meta) -> bool {
    match predicate {
        Meta::Path(name) => name.is_ident("test") || name.is_ident("doctest"),
        Meta::List(list) if list.path.is_ident("all") => arguments(list).iter().any(needs_test),
        Meta::List(list) if list.path.is_ident("not") => arguments(list).iter().any(|denied| {
            matches!(denied, Meta::List(twice)
                if twice.path.is_ident("not") && arguments(twice).iter().any(needs_test))
        }),
        Meta::List(list) if list.path.is_ident("any") => {
            let options = arguments(list);
            !options.is_empty() && options.iter().all(needs_test)
        }
        _ => false,
    }
}

/// `#[mutants::skip]`. Inside `cfg_attr` it counts whatever the condition, as for cargo-mutants.
pub(super) fn skips_mutants(attribute: &Attribute) -> bool {
    fn is_skip(meta: &Meta) -> bool {
        match meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                arguments(list).iter().skip(1).any(is_skip)
            }
            _ => meta.path().segments.iter().map(|it| &it.ident).eq(["mutants", "skip"].iter()),
        }
    }
    is_skip(&attribute.meta)
}

/// The predicate of `#[cfg(..)]`, or of one that `#[cfg_attr(..)]` may add.
pub(crate) fn condition(attribute: &Attribute) -> Option<String> {
    let list = attribute.meta.require_list().ok()?;
    if list.path.is_ident("cfg") {
        return Some(list.tokens.to_string());
    }
    let mut arguments = arguments(list).into_iter().filter(|_| list.path.is_ident("cfg_attr"));
    let when = arguments.next()?;
    let added = arguments.find(|added| added.path().is_ident("cfg"))?;
    Some(format!("any(not({}), {})", when.to_token_stream(), added.require_list().ok()?.tokens))
}

pub(crate) fn is_conditional(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| condition(attribute).is_some())
}

/// Whether `attribute` may be a macro that rewrites the code under it. An inner one cannot be.
pub(crate) fn may_rewrite(attribute: &Attribute) -> bool {
    let first = attribute.path().segments.first().map(|segment| &segment.ident);
    matches!(attribute.style, syn::AttrStyle::Outer)
        && !first.is_some_and(|name| INERT_ATTRIBUTES.iter().any(|inert| name == inert))
}

/// The file that `#[path = ".."]` names.
pub(super) fn path(meta: &Meta) -> Option<String> {
    match meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    }
}

/// The files that `#[cfg_attr(.., path = "..")]` may name.
pub(super) fn conditional_paths(meta: &Meta) -> Vec<String> {
    match meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            arguments(list).iter().skip(1).filter_map(path).collect()
        }
        _ => Vec::new(),
    }
}

fn arguments(list: &MetaList) -> Punctuated<Meta, Token![,]> {
    list.parse_args_with(Punctuated::parse_terminated).unwrap_or_default()
}
