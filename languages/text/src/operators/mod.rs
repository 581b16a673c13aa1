//! The ways in which text is changed. A family is one file and one line in [`FAMILIES`].

mod arithmetic;
mod boolean;
mod deletion;
mod integer;
mod logical;
mod relational;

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

/// Replaces each word and symbol by what `others` gives for its index and its text.
fn swaps(line: &Line, others: impl Fn(usize, &str) -> &'static [&'static str]) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    let tokens = line.tokens.iter().enumerate();
    for (index, token) in tokens.filter(|(_, it)| matches!(it.kind, Kind::Word | Kind::Symbol)) {
        for other in others(index, line.word(index)) {
            // `a-+b` must not become `a++b`.
            let touches = other.ends_with(SIGNS) && line.text[token.span.end..].starts_with(SIGNS);
            let padding = if touches { " " } else { "" };
            proposals.push(Proposal { span: token.span, replacement: format!("{other}{padding}") });
        }
    }
    proposals
}

/// Outside its arithmetic, a shell takes `>`, `-` and `*` for redirections, options and globs.
fn has_operators(line: &Line, index: usize) -> bool {
    let before = &line.text[line.span().start..line.tokens[index].span.start];
    line.dialect.family != Family::Shell || before.rfind("((") > before.rfind("))")
}
