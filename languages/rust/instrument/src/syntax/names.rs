//! The names in some code, and the name that a report gives to an `impl`.

use std::collections::BTreeSet;

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Ident, Path, Type};

/// The words of some code. Those in comments and strings count too.
pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// Unlike [`words`], none of a comment or a string.
pub(crate) fn identifiers(code: &impl ToTokens) -> BTreeSet<String> {
    identifiers_where(code, |_| true)
}

pub(crate) fn identifiers_where(
    code: &impl ToTokens,
    counts: impl Fn(&Ident) -> bool,
) -> BTreeSet<String> {
    let (mut found, mut waiting) = (BTreeSet::new(), vec![code.to_token_stream()]);
    while let Some(tokens) = waiting.pop() {
        for token in tokens {
            match token {
                TokenTree::Group(group) => waiting.push(group.stream()),
                TokenTree::Ident(name) if counts(&name) => _ = found.insert(name.to_string()),
                _ => {}
            }
        }
    }
    found
}

/// `c` of `a::b::c`.
pub(crate) fn last_name(path: &Path) -> Option<&Ident> {
    path.segments.last().map(|last| &last.ident)
}

pub(crate) fn is_among(name: &Ident, names: &[&str]) -> bool {
    names.iter().any(|known| name == known)
}

pub(crate) fn impl_name(block: &syn::ItemImpl) -> String {
    let owner = match &*block.self_ty {
        Type::Path(named) if let Some(name) = last_name(&named.path) => name.to_string(),
        other => compact(other),
    };
    match block.trait_.as_ref().and_then(|(path, _)| path.segments.last()) {
        Some(implemented) => format!("<{owner} as {}>", compact(implemented)),
        None => owner,
    }
}

/// The same text however the source is spaced.
fn compact(node: &impl ToTokens) -> String {
    let mut text = String::new();
    for word in node.to_token_stream().to_string().split_whitespace() {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        if text.ends_with(|last| is_word(last) || last == ',') && word.starts_with(is_word) {
            text.push(' ');
        }
        text.push_str(word);
    }
    text
}
