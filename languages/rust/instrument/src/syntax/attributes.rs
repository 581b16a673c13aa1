//! What attributes say about the code under them.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

use super::templates::METAVARIABLE;
use super::{is_among, last_name};

const TEST_ATTRIBUTES: &[&str] =
    &["test", "bench", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test"];

/// Attributes that are known to be no macro.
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
    last_name(attribute.path()).is_some_and(|name| is_among(name, TEST_ATTRIBUTES))
        || arguments(&attribute.meta, "cfg").iter().any(needs_test)
}

fn needs_test(predicate: &Meta) -> bool {
    if let Meta::Path(name) = predicate {
        return name.is_ident("test") || name.is_ident("doctest");
    }
    let (denied, options) = (arguments(predicate, "not"), arguments(predicate, "any"));
    arguments(predicate, "all").iter().any(needs_test)
        || denied.iter().any(|denied| arguments(denied, "not").iter().any(needs_test))
        || !options.is_empty() && options.iter().all(needs_test)
}

/// `#[mutants::skip]`. Inside `cfg_attr` it counts whatever the condition, as for cargo-mutants.
pub(super) fn skips_mutants(attribute: &Attribute) -> bool {
    fn is_skip(meta: &Meta) -> bool {
        meta.path().segments.iter().map(|it| &it.ident).eq(["mutants", "skip"].iter())
            || arguments(meta, "cfg_attr").iter().skip(1).any(is_skip)
    }
    is_skip(&attribute.meta)
}

/// `#[cfg(..)] ` as text, for that attribute or for a `#[cfg_attr(..)]` that may add it.
pub(crate) fn condition(attribute: &Attribute) -> Option<String> {
    let list = attribute.meta.require_list().ok()?;
    // Only a template's callers know what its condition is.
    let list = Some(list).filter(|it| !it.tokens.to_string().contains(METAVARIABLE))?;
    if list.path.is_ident("cfg") {
        return Some(format!("#[cfg({})] ", list.tokens));
    }
    let mut arguments = arguments(&attribute.meta, "cfg_attr").into_iter();
    let when = arguments.next()?.to_token_stream();
    let added = arguments.find(|added| added.path().is_ident("cfg"))?;
    Some(format!("#[cfg(any(not({when}), {}))] ", added.require_list().ok()?.tokens))
}

/// The position of a run of `#[cfg]` attributes among a file's, to which it is added if new.
pub(crate) fn intern(conditions: &mut Vec<String>, run: String) -> usize {
    conditions.iter().position(|known| *known == run).unwrap_or_else(|| {
        conditions.push(run);
        conditions.len() - 1
    })
}

pub(crate) fn is_conditional(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| condition(attribute).is_some())
}

/// Whether `attribute` may be a macro that rewrites the code under it. An inner one cannot be.
pub(crate) fn may_rewrite(attribute: &Attribute) -> bool {
    let first = attribute.path().segments.first().map(|segment| &segment.ident);
    matches!(attribute.style, syn::AttrStyle::Outer)
        && !first.is_some_and(|name| is_among(name, INERT_ATTRIBUTES))
}

/// The file that `#[path = ".."]` names.
pub(super) fn path(meta: &Meta) -> Option<String> {
    let pair = meta.require_name_value().ok().filter(|pair| pair.path.is_ident("path"))?;
    let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = &pair.value else { return None };
    Some(text.value())
}

/// The files that `#[cfg_attr(.., path = "..")]` may name.
pub(super) fn conditional_paths(meta: &Meta) -> Vec<String> {
    arguments(meta, "cfg_attr").iter().skip(1).filter_map(path).collect()
}

/// The arguments of `name(..)`. None if `meta` is anything else.
pub(crate) fn arguments(meta: &Meta, name: &str) -> Punctuated<Meta, Token![,]> {
    match meta {
        Meta::List(list) if list.path.is_ident(name) => {
            list.parse_args_with(Punctuated::parse_terminated).unwrap_or_default()
        }
        _ => Punctuated::new(),
    }
}
