//! The names in some code, and the name that a report gives to an `impl`.

use quote::ToTokens;
use syn::Type;

/// It reads text, so comments and strings count too.
pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

pub(crate) fn impl_name(block: &syn::ItemImpl) -> String {
    let last = |path: &syn::Path| path.segments.last().map(|last| last.ident.to_string());
    let named = match &*block.self_ty {
        Type::Path(named) => last(&named.path),
        _ => None,
    };
    let owner = named.unwrap_or_else(|| compact(&block.self_ty));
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
