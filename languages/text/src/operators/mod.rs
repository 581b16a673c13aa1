//! The ways in which text is changed. A family is one file and one line in [`FAMILIES`].

pub(super) mod arithmetic;
pub(super) mod boolean;
mod deletion;
pub(super) mod integer;
pub(super) mod logical;
pub(super) mod relational;

use std::sync::LazyLock;

use mutare_language::span::Span;

use super::line::Line;
use super::scan::{Family, Kind};

pub(super) const FAMILIES: &[(&str, Propose)] = &[
    ("arithmetic", arithmetic::propose),
    ("boolean", boolean::propose),
    ("delete_line", deletion::propose),
    ("integer", integer::propose),
    ("logical", logical::propose),
    ("relational", relational::propose),
];

pub(super) static NAMES: LazyLock<Vec<&str>> =
    LazyLock::new(|| FAMILIES.iter().map(|&(name, _)| name).collect());

type Propose = fn(&Line) -> Vec<Proposal>;

const SIGNS: [char; 4] = ['+', '-', '*', '/'];

pub(super) struct Proposal {
    pub(super) span: Span,
    pub(super) replacement: String,
}

impl Proposal {
    pub(super) fn swap(span: Span, other: &str, text: &str) -> Self {
        // `a-+b` must not become `a++b`, nor `a<=-b` an arrow.
        let rest = &text[span.end..];
        let touches = other.ends_with(SIGNS) && rest.starts_with(SIGNS)
            || other == "<" && rest.starts_with('-');
        Self { span, replacement: format!("{other}{}", if touches { " " } else { "" }) }
    }
}

/// Replaces each word and symbol by what `others` gives for its index and its text.
fn swaps(line: &Line, others: impl Fn(usize, &str) -> &'static [&'static str]) -> Vec<Proposal> {
    let tokens = line.tokens.iter().enumerate();
    let swappable = tokens.filter(|(_, it)| matches!(it.kind, Kind::Word | Kind::Symbol));
    swappable
        .flat_map(|(index, token)| {
            others(index, line.word(index))
                .iter()
                .map(|other| Proposal::swap(token.span, other, line.text))
        })
        .collect()
}

/// Outside its arithmetic, a shell takes `>`, `-` and `*` for redirections, options and globs.
fn has_operators(line: &Line, index: usize) -> bool {
    let before = &line.text[line.span().start..line.tokens[index].span.start];
    line.dialect.family != Family::Shell || before.rfind("((") > before.rfind("))")
}
