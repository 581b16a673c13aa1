//! Forms of editions 2015 and 2018 that the parser does not accept, rewritten as it does.
//!
//! Every token keeps its span, and added ones have none, so offsets still point into the file.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;

use super::is_among;
use super::span::is_punct;

pub(super) fn modernise(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut modern = TokenStream::new();
    let mut awaits_parameters = false;
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        if is_bare_closure_trait(before, token, after) {
            modern.extend(quote!(dyn));
        }
        awaits_parameters |= before.last().is_some_and(|last| is_word(last, &["fn"]))
            && matches!(token, TokenTree::Ident(_));
        modern.extend([match token {
            TokenTree::Ident(ident) if is_keyword_used_as_name(token, after.first()) => {
                Ident::new_raw(&ident.to_string(), ident.span()).into()
            }
            TokenTree::Group(group) => {
                let mut inside = modernise(group.stream());
                let is_bound = before.last().is_some_and(|last| is_word(last, CLOSURE_TRAITS));
                if group.delimiter() == Delimiter::Parenthesis
                    && !is_bound
                    && std::mem::take(&mut awaits_parameters)
                {
                    inside = name_parameters(inside);
                }
                let mut rebuilt = Group::new(group.delimiter(), inside);
                rebuilt.set_span(group.span());
                rebuilt.into()
            }
            _ => token.clone(),
        }]);
    }
    modern
}

const CLOSURE_TRAITS: &[&str] = &["Fn", "FnMut", "FnOnce"];

fn is_word(token: &TokenTree, words: &[&str]) -> bool {
    matches!(token, TokenTree::Ident(ident) if is_among(ident, words))
}

fn is_keyword_used_as_name(token: &TokenTree, next: Option<&TokenTree>) -> bool {
    let starts_a_construct = match next {
        Some(next @ TokenTree::Ident(_)) => !is_word(next, &["as", "in"]),
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::Brace,
        Some(next) => is_punct(next, '\''),
        None => false,
    };
    is_word(token, &["await", "try"]) || is_word(token, &["async", "dyn"]) && !starts_a_construct
}

/// `Box<Fn(u8)>` and `&'a mut Fn(u8)`, as against the bound in `F: Fn(u8)`.
fn is_bare_closure_trait(before: &[TokenTree], token: &TokenTree, after: &[TokenTree]) -> bool {
    let stands_as_a_type = match before {
        [.., tick, _] if is_punct(tick, '\'') => true,
        [.., last] => {
            "<&=,".chars().any(|symbol| is_punct(last, symbol))
                || is_word(last, &["mut", "const", "for"])
        }
        [] => true,
    };
    is_word(token, CLOSURE_TRAITS)
        && matches!(after.first(), Some(TokenTree::Group(_)))
        && stands_as_a_type
}

/// A trait method's parameter could be a type alone: `fn f(u8)` becomes `fn f(_: u8)`.
fn name_parameters(list: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = list.into_iter().collect();
    let mut angles = 0_usize;
    let parameters = tokens.split_inclusive(|token| {
        angles += usize::from(is_punct(token, '<'));
        angles = angles.saturating_sub(usize::from(is_punct(token, '>')));
        angles == 0 && is_punct(token, ',')
    });
    let named = parameters.map(|parameter| {
        let written = parameter.iter().cloned().collect::<TokenStream>();
        let text = written.to_string().replace("::", "");
        let needs_no_name = text.contains(':')
            || text.starts_with("...")
            || parameter.iter().any(|token| is_word(token, &["self"]));
        if needs_no_name { written } else { quote!(_: #written) }
    });
    named.collect()
}
