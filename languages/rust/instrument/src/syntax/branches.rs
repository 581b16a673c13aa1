//! The code inside `cfg_if!` and `cfg_select!`.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::{Attribute, Block, Macro, Token, parse_quote};

pub(crate) struct Branch {
    /// A `#[cfg]` that holds just when the macro picks this branch.
    pub(crate) condition: Attribute,
    /// The branch's code. The macro drops the braces.
    pub(crate) block: Block,
}

/// Each predicate with its code. The fallback has no predicate.
type Arms = Vec<(Option<TokenStream>, Block)>;

/// The branches of a call. Any other macro has none.
pub(crate) fn of(call: &Macro) -> Vec<Branch> {
    let arms = match call.path.segments.last() {
        Some(name) if name.ident == "cfg_if" => call.parse_body_with(chain),
        Some(name) if name.ident == "cfg_select" => call.parse_body_with(selection),
        _ => return Vec::new(),
    };
    let mut earlier = Vec::new();
    let branches = arms.unwrap_or_default().into_iter().map(|(predicate, block)| {
        let condition = parse_quote!(#[cfg(all(#(not(#earlier),)* #predicate))]);
        earlier.extend(predicate);
        Branch { condition, block }
    });
    branches.collect()
}

/// `if #[cfg(a)] { .. } else if #[cfg(b)] { .. } else { .. }`
fn chain(input: ParseStream) -> syn::Result<Arms> {
    let mut arms = Arms::new();
    while arms.is_empty() || input.parse::<Option<Token![else]>>()?.is_some() {
        let mut predicate = None;
        if input.parse::<Option<Token![if]>>()?.is_some() {
            let attribute = input.call(Attribute::parse_outer)?.pop();
            let attribute = attribute.ok_or_else(|| input.error("expected a condition"))?;
            predicate = Some(attribute.meta.require_list()?.tokens.clone());
        }
        arms.push((predicate, input.parse()?));
    }
    Ok(arms)
}

/// `a => { .. } b => { .. } _ => { .. }`
fn selection(input: ParseStream) -> syn::Result<Arms> {
    let mut arms = Arms::new();
    while !input.is_empty() {
        let is_the_fallback = input.parse::<Option<Token![_]>>()?.is_some();
        let mut predicate = TokenStream::new();
        while !input.peek(Token![=>]) {
            predicate.extend([input.parse::<TokenTree>()?]);
        }
        input.parse::<Token![=>]>()?;
        arms.push(((!is_the_fallback).then_some(predicate), input.parse()?));
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(arms)
}
