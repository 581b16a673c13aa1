//! Where a file's tokens name a constant or call a macro. The compiler rejects any that is misread.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;

use super::name::Name;
use crate::survey::associated::EVALUATING;
use crate::survey::constants::SCALARS;
use crate::syntax::{Span, bytes_of, is_among, is_punct, words};

/// A `!` after one of these is an operator.
const KEYWORDS: &[&str] = &["break", "if", "in", "match", "mut", "return", "while"];

pub(super) struct Occurrence {
    pub(super) name: Name,
    /// The name, or the opening bracket of a macro's call.
    pub(super) token: Span,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Used,
    Declared,
    /// An import, or a member of some type.
    Unaffected,
    /// It gets another name, or a macro may read it as text.
    Hidden,
}

/// Whether the standard library has a macro of this name that does not read its arguments as text.
pub(super) fn evaluates(name: &Ident) -> bool {
    is_among(name, EVALUATING) || name == "matches"
}

pub(super) fn of(tree: &syn::File) -> Vec<Occurrence> {
    let mut found = Vec::new();
    search(tree.to_token_stream(), Role::Used, &mut found);
    found
}

/// `outer` is the role of a plain name among the tokens.
fn search(tokens: TokenStream, outer: Role, found: &mut Vec<Occurrence>) {
    let (tokens, mut plain) = (Vec::from_iter(tokens), outer);
    for (position, token) in tokens.iter().enumerate() {
        let (before, next) = (&tokens[..position], tokens.get(position + 1));
        match (before, token) {
            ([.., TokenTree::Ident(name), bang], TokenTree::Group(arguments))
                if is_punct(bang, '!') && !is_among(name, KEYWORDS) =>
            {
                let (word, token) = (name.to_string(), bytes_of(arguments.span_open()));
                found.push(Occurrence { name: Name::Macro(word), token, role: plain });
                search(
                    arguments.stream(),
                    if evaluates(name) { plain } else { Role::Hidden },
                    found,
                );
            }
            ([.., keyword, _], TokenTree::Ident(name)) if is_word(Some(keyword), "macro_rules") => {
                let (name, token) = (Name::Macro(name.to_string()), bytes_of(name.span()));
                found.push(Occurrence { name, token, role: Role::Declared });
            }
            (_, TokenTree::Group(group)) => search(group.stream(), plain, found),
            (_, TokenTree::Ident(word)) if word == "use" && outer == Role::Used => {
                plain =
                    if next.is_some_and(|it| is_punct(it, '<')) { outer } else { Role::Unaffected };
            }
            (_, TokenTree::Ident(word)) if is_in_capitals(word) => {
                let role = match plain {
                    Role::Unaffected if is_word(next, "as") => Role::Hidden,
                    Role::Used if is_word(before.last(), "const") => Role::Declared,
                    Role::Used if is_word(before.last(), "static") => Role::Hidden,
                    Role::Used if is_a_member(before) => Role::Unaffected,
                    other => other,
                };
                let (name, token) = (Name::Constant(word.to_string()), bytes_of(word.span()));
                found.push(Occurrence { name, token, role });
            }
            (_, TokenTree::Literal(literal)) if literal.to_string().contains('{') => {
                // A format string may name a constant.
                let (text, token) = (literal.to_string(), bytes_of(literal.span()));
                let captured =
                    text.split('{').skip(1).filter_map(|it| it.split('}').next()).flat_map(words);
                let names = captured.map(|word| Name::Constant(word.to_owned()));
                found.extend(names.map(|name| Occurrence { name, token, role: Role::Hidden }));
            }
            _ if is_punct(token, ';') => plain = outer,
            _ => {}
        }
    }
}

fn is_in_capitals(word: &Ident) -> bool {
    !word.to_string().contains(char::is_lowercase)
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(it)) if it == word)
}

/// Whether the tokens end in a type and `::`.
fn is_a_member(before: &[TokenTree]) -> bool {
    match before {
        [.., owner, first, second] if is_punct(first, ':') && is_punct(second, ':') => {
            match owner {
                TokenTree::Ident(name) => {
                    name.to_string().starts_with(char::is_uppercase)
                        || is_among(name, SCALARS)
                        || is_among(name, &["f32", "f64"])
                }
                other => is_punct(other, '>'),
            }
        }
        _ => false,
    }
}
