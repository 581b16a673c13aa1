//! The definitions that a line lies in, judged by indentation. They only name mutants.

use mutare_schema::Mutant;

use super::line::Line;
use super::scan::{Family, Kind, is_an_operand};

const DEFINERS: &[&str] = &[
    "class",
    "def",
    "defmacro",
    "defmodule",
    "defp",
    "enum",
    "extension",
    "fn",
    "fun",
    "func",
    "function",
    "impl",
    "interface",
    "module",
    "struct",
    "sub",
    "trait",
];
const STATEMENTS: &[&str] = &["for", "switch", "catch", "with", "guard", "match", "foreach"];
pub(super) const DEEPEST: usize = 8;

#[derive(Default)]
pub(super) struct Items<'a> {
    /// The definitions around the line: the indentation of the first line, and the name.
    open: Vec<(usize, &'a str)>,
}

impl<'a> Items<'a> {
    /// Takes the lines in order, and gives each one's item, such as `Cart.add`.
    pub(super) fn enter(&mut self, line: &Line<'a>) -> String {
        let indentation = line.indentation();
        // A brace, or the end of a list of parameters, may stand under the definition's start.
        if ![Kind::Open, Kind::Close].contains(&line.tokens[0].kind) {
            self.open.retain(|&(open, _)| open < indentation);
        }
        let name = defined(line).filter(|_| self.open.len() < DEEPEST);
        self.open.extend(name.map(|name| (indentation, name)));
        item_of(self.open.iter().map(|&(_, name)| name))
    }
}

pub(super) fn item_of<'a>(definitions: impl Iterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(definitions);
    if names.is_empty() { Mutant::TOP_LEVEL.to_owned() } else { names.join(".") }
}

fn defined<'a>(line: &Line<'a>) -> Option<&'a str> {
    let name =
        |at: usize| line.tokens.get(at).filter(|it| it.kind == Kind::Word).map(|_| line.word(at));
    let words = (0..line.tokens.len()).take_while(|&at| name(at).is_some()).count();
    let parenthesis = (0..line.tokens.len()).find(|&at| line.word(at) == "(");
    let is_c = line.dialect.family == Family::C;
    if let Some(at) = (0..words).rfind(|&at| DEFINERS.contains(&line.word(at))).filter(|_| !is_c) {
        return name(at + 1);
    }
    // `int add(int a, int b) {`, with the brace here or on the next line.
    let opens_a_body = line.word(line.tokens.len() - 1) == "{"
        || line.after.is_some_and(|it| it.span.text(line.text) == "{")
        || is_c && line.indentation() == 0 && line.word(line.tokens.len() - 1) == "}";
    let at = parenthesis?.checked_sub(1).filter(|_| opens_a_body)?;
    let is_a_signature = |at| {
        let word = line.word(at);
        is_an_operand(word) && !STATEMENTS.contains(&word) && !["=", ".", "}"].contains(&word)
    };
    name(at).filter(|_| (0..=at).all(is_a_signature))
}
