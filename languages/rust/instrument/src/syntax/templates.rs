//! What the rules of a `macro_rules!` expand to, as tokens that a parser of Rust can read.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::Macro;
use syn::ext::IdentExt;

use super::span::{Change, Span, bytes_of, is_punct};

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

/// A `$(..)` in a template.
pub(crate) struct Repetition {
    span: Span,
    /// Each metavariable in it that says how often it is repeated.
    drivers: Vec<Span>,
}

impl Repetition {
    /// Whether the changes keep it and take all its drivers away, which no compiler accepts.
    pub(crate) fn is_emptied_by(&self, changes: &[Change]) -> bool {
        let is_gone = |span: &Span| changes.iter().any(|change| change.span.contains(*span));
        !self.drivers.is_empty() && !is_gone(&self.span) && self.drivers.iter().all(is_gone)
    }
}

pub(crate) fn repetitions(definition: &Macro) -> Vec<Repetition> {
    let groups = definition.tokens.clone().into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(Dollars::of(group.stream())),
        _ => None,
    });
    let (groups, mut found) = (Vec::from_iter(groups), Vec::new());
    for [matcher, template] in groups.as_chunks().0 {
        for &(span, depth) in &template.repetitions {
            let repeats =
                |name| matcher.variables.iter().any(|it| it.name == name && it.depth >= depth);
            let inside = template.variables.iter().filter(|it| span.contains(it.span));
            let drivers = inside.filter(|it| repeats(&*it.name)).map(|it| it.span).collect();
            found.push(Repetition { span, drivers });
        }
    }
    found
}

/// The metavariables and repetitions of one side of a rule.
#[derive(Default)]
struct Dollars {
    variables: Vec<Variable>,
    /// Each with its depth, from 1.
    repetitions: Vec<(Span, usize)>,
}

struct Variable {
    name: String,
    span: Span,
    /// How many repetitions it is in.
    depth: usize,
}

impl Dollars {
    fn of(tokens: TokenStream) -> Self {
        let mut found = Self::default();
        found.add(tokens, 0);
        found
    }

    fn add(&mut self, tokens: TokenStream, depth: usize) {
        let mut follows_a_dollar = false;
        for token in tokens {
            let span = bytes_of(token.span());
            match &token {
                TokenTree::Ident(name) if follows_a_dollar => {
                    self.variables.push(Variable { name: name.to_string(), span, depth });
                }
                TokenTree::Group(group) => {
                    self.repetitions.extend(follows_a_dollar.then_some((span, depth + 1)));
                    self.add(group.stream(), depth + usize::from(follows_a_dollar));
                }
                _ => {}
            }
            follows_a_dollar = is_punct(&token, '$');
        }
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
