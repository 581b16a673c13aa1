//! Finding the end of a string or a block comment.

use super::Kind;

/// How deeply strings may nest in the interpolations of strings.
const DEEPEST: usize = 16;

/// Gives the string that opens at an offset inside an interpolation, if one does.
type Open<'a> = &'a dyn Fn(usize) -> Option<Quoted>;

/// A string or a block comment that has opened.
#[derive(Clone, Debug)]
pub(super) struct Quoted {
    pub(super) kind: Kind,
    /// Where its inside starts.
    pub(super) inside: usize,
    pub(super) closer: String,
    /// An opener that needs a closer of its own.
    pub(super) nested: Option<String>,
    pub(super) escape: Escape,
    pub(super) spans_lines: bool,
    /// What opens an interpolation (a hole), such as `#{`. The last character is a bracket.
    pub(super) hole: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Escape {
    None,
    Backslash,
    /// The closer written twice stands for itself.
    Doubled,
}

impl Quoted {
    /// A string of one line, with backslash escapes.
    pub(super) fn new(inside: usize, closer: impl Into<String>) -> Self {
        let (kind, closer, escape) = (Kind::Literal, closer.into(), Escape::Backslash);
        Self { kind, inside, closer, nested: None, escape, spans_lines: false, hole: None }
    }

    /// A literal whose end is known already, such as a character.
    pub(super) fn ending_at(end: usize) -> Self {
        Self::new(end, "")
    }

    pub(super) fn long(self) -> Self {
        Self { spans_lines: true, ..self }
    }

    pub(super) fn raw(self) -> Self {
        Self { escape: Escape::None, ..self }
    }

    pub(super) fn comment(self) -> Self {
        Self { kind: Kind::Comment, ..self.long().raw() }
    }

    pub(super) fn with_holes(self, hole: &'static str) -> Self {
        Self { hole: Some(hole), ..self }
    }

    /// What looks like an interpolation need not be one, so a second try ignores holes.
    pub(super) fn end(&self, text: &str, open: Open) -> Option<usize> {
        let without_holes =
            || self.hole.and(Self { hole: None, ..self.clone() }.find(text, open, 0));
        self.find(text, open, 0).or_else(without_holes)
    }

    fn find(&self, text: &str, open: Open, depth: usize) -> Option<usize> {
        let (mut at, mut level) = (self.inside, 1);
        loop {
            let rest = &text[at..];
            if let Some(after) = rest.strip_prefix(&self.closer) {
                at += self.closer.len();
                if self.escape == Escape::Doubled && after.starts_with(&self.closer) {
                    at += self.closer.len();
                } else if level == 1 {
                    return Some(at);
                } else {
                    level -= 1;
                }
            } else if let Some(hole) = self.hole.filter(|hole| rest.starts_with(hole)) {
                at = self.end_of_hole(text, at + hole.len(), open, depth)?;
            } else if let Some(nested) = self.nested.as_ref().filter(|it| rest.starts_with(*it)) {
                (at, level) = (at + nested.len(), level + 1);
            } else if self.escape == Escape::Backslash && rest.starts_with('\\') {
                let escaped = rest[1..].chars().next()?.len_utf8();
                at += if rest.starts_with("\\\r\n") { 3 } else { 1 + escaped };
            } else {
                at += rest.chars().next().filter(|&it| self.spans_lines || it != '\n')?.len_utf8();
            }
        }
    }

    fn end_of_hole(&self, text: &str, mut at: usize, open: Open, depth: usize) -> Option<usize> {
        let mut level = 1;
        while level > 0 && depth < DEEPEST {
            let letter = text[at..].chars().next().filter(|&it| self.spans_lines || it != '\n')?;
            match open(at) {
                Some(inner) => at = inner.find(text, open, depth + 1)?,
                None => {
                    level += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
                    at += letter.len_utf8();
                }
            }
        }
        (level == 0).then_some(at)
    }
}
