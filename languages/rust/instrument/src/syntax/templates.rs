//! What the rules of a `macro_rules!` expand to, as tokens that a parser of Rust can read.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::Macro;
use syn::ext::IdentExt;

use super::span::is_punct;

/// In a template's tokens, `$name` is one identifier that starts with this.
pub(crate) const METAVARIABLE: &str = "__mutare_dollar_";

/// The right side of each rule. A repetition stands for one round of itself.
pub(super) fn of(definition: &Macro) -> Vec<TokenStream> {
    let tokens: Vec<_> = definition.tokens.clone().into_iter().collect();
    let templates = tokens.windows(2).filter_map(|pair| match pair {
        [arrow, TokenTree::Group(template)] if is_punct(arrow, '>') => Some(template.stream()),
        _ => None,
    });
    templates.map(without_dollars).collect()
}

fn without_dollars(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut rest, mut plain) = (&tokens[..], TokenStream::new());
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (_, [TokenTree::Ident(name), after @ ..]) if is_punct(first, '$') => {
                let span = first.span().join(name.span()).unwrap_or(name.span());
                let name = Ident::new(&format!("{METAVARIABLE}{}", name.unraw()), span);
                plain.extend([TokenTree::Ident(name)]);
                after
            }
            (_, [TokenTree::Group(round), after @ ..])
                if is_punct(first, '$') && round.delimiter() == Delimiter::Parenthesis =>
            {
                plain.extend(without_dollars(round.stream()));
                &after[past_the_repeater(after)..]
            }
            (TokenTree::Group(group), _) => {
                let mut inner = Group::new(group.delimiter(), without_dollars(group.stream()));
                inner.set_span(group.span());
                plain.extend([TokenTree::Group(inner)]);
                after
            }
            _ => {
                plain.extend([first.clone()]);
                after
            }
        };
    }
    plain
}

/// How many tokens the separator and the `*`, `+` or `?` after a repetition take.
fn past_the_repeater(after: &[TokenTree]) -> usize {
    let repeats = |token: &TokenTree| "*+?".chars().any(|it| is_punct(token, it));
    match after {
        [separator, star, ..] if is_punct(separator, '+') && repeats(star) => 2,
        _ => after.iter().position(repeats).map_or(0, |at| at + 1),
    }
}

pub(crate) fn is_a_metavariable(name: &Ident) -> bool {
    name.to_string().starts_with(METAVARIABLE)
}

pub(crate) fn has_a_repetition(code: &str) -> bool {
    code.split('$').skip(1).any(|after| after.trim_start().starts_with('('))
}

/// False for a piece of a template that starts or ends inside a repetition.
pub(crate) fn is_whole(code: &str) -> bool {
    code.parse::<TokenStream>().is_ok()
}
