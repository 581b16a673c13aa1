//! The code of a file, line by line, as operators see it.

use mutare_language::span::Span;

use super::scan::{Dialect, Kind, Token, is_an_operand};

/// The tokens of one line, or of several that a string joins. Comments are left out.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    pub(super) dialect: &'a Dialect,
    pub(super) tokens: &'a [Token],
    /// The nearest code on other lines.
    pub(super) before: Option<&'a Token>,
    pub(super) after: Option<&'a Token>,
}

impl<'a> Line<'a> {
    pub(super) fn all(text: &'a str, dialect: &'a Dialect, code: &'a [Token]) -> Vec<Self> {
        let share_a_line =
            |one: &Token, next: &Token| !text[one.span.end..next.span.start].contains('\n');
        let mut start = 0_usize;
        let line = |tokens: &'a [Token]| {
            let before = start.checked_sub(1).map(|at| &code[at]);
            start += tokens.len();
            Self { text, dialect, tokens, before, after: code.get(start) }
        };
        code.chunk_by(share_a_line).map(line).collect()
    }

    /// The token's text, or nothing past the end of the line.
    pub(super) fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.span.text(self.text))
    }

    pub(super) fn span(&self) -> Span {
        self.tokens[0].span.join(self.tokens[self.tokens.len() - 1].span)
    }

    pub(super) fn indentation(&self) -> usize {
        let before = &self.text[..self.span().start];
        before.len() - before.trim_end_matches([' ', '\t']).len()
    }

    pub(super) fn previous(&self, index: usize) -> Option<&'a Token> {
        index.checked_sub(1).map_or(self.before, |at| self.tokens.get(at))
    }

    /// Whether the token stands between two operands, and so is not a sign or a pointer.
    pub(super) fn is_binary(&self, index: usize) -> bool {
        let follows_an_operand = self.previous(index).is_some_and(|token| match token.kind {
            Kind::Word => is_an_operand(token.span.text(self.text)),
            Kind::Symbol => ["++", "--", "!", "?", "\\"].contains(&token.span.text(self.text)),
            kind => kind != Kind::Open,
        });
        follows_an_operand && ![")", "]", "}", ",", ";"].contains(&self.word(index + 1))
    }

    /// Whether there is space before the token, and after it.
    pub(super) fn spacing(&self, index: usize) -> (bool, bool) {
        let Span { start, end } = self.tokens[index].span;
        let (before, after) = (&self.text[..start], &self.text[end..]);
        (before.ends_with(char::is_whitespace), after.starts_with(char::is_whitespace))
    }

    /// Whether the line is an import, a documenting attribute or the like.
    pub(super) fn is_preamble(&self) -> bool {
        let starts_with_a_name =
            self.tokens.get(1).is_some_and(|it| it.kind == Kind::Word || it.kind == Kind::Literal);
        match (self.word(0), self.word(1)) {
            ("import", _) => self.spacing(0).1,
            ("package" | "use" | "using" | "alias" | "require" | "mod", _) => starts_with_a_name,
            ("@", name) => ["doc", "moduledoc", "typedoc", "spec", "type", "impl"].contains(&name),
            ("#", "[" | "!") => true,
            _ => false,
        }
    }
}
