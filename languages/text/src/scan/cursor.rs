//! A place in a file, and the ways of opening a string there that many languages share.

use super::quoted::Quoted;
use super::{is_an_operand, is_in_a_word, line_before, line_end};

pub(super) struct Cursor<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    pub(super) rest: &'a str,
}

impl Cursor<'_> {
    pub(super) fn between(&self, opener: &str, closer: &str) -> Option<Quoted> {
        self.rest.starts_with(opener).then(|| Quoted::new(self.at + opener.len(), closer))
    }

    pub(super) fn quote(&self) -> Option<Quoted> {
        self.between("\"", "\"").or_else(|| self.between("'", "'"))
    }

    pub(super) fn triple(&self) -> Option<Quoted> {
        ["\"\"\"", "'''"].iter().find_map(|it| self.between(it, it)).map(Quoted::long)
    }

    pub(super) fn backtick(&self) -> Option<Quoted> {
        self.between("`", "`").map(Quoted::long)
    }

    pub(super) fn word_before(&self) -> &str {
        let before = &self.text[..self.at];
        &before[before.trim_end_matches(is_in_a_word).len()..]
    }

    /// As in `It's here`.
    pub(super) fn is_an_apostrophe(&self) -> bool {
        let word = self.word_before();
        self.rest.starts_with('\'') && !word.is_empty() && is_an_operand(word)
    }

    pub(super) fn expects_an_operand(&self) -> bool {
        let before = self.text[..self.at].trim_end();
        match &before[before.trim_end_matches(is_in_a_word).len()..] {
            "" => {
                !before.ends_with([')', ']', '}', '"', '\'', '`', '<'])
                    && !["++", "--", "*/"].iter().any(|it| before.ends_with(it))
            }
            word => !is_an_operand(word),
        }
    }

    /// A slash that no other follows on its line is a division after all.
    pub(super) fn regex(&self) -> Option<Quoted> {
        let inside = self.rest.strip_prefix('/')?;
        // The line before may end in a comment. A division that starts a line has a space after it.
        let is_first = || line_before(self.text, self.at).trim().is_empty();
        let is_an_argument =
            || self.text[..self.at].ends_with(' ') && !inside.starts_with([' ', '=']);
        if !(self.expects_an_operand()
            || (is_first() || is_an_argument()) && !inside.starts_with(' '))
        {
            return None;
        }
        let (mut is_escaped, mut is_in_a_class) = (false, false);
        for (offset, letter) in self.text[self.at + 1..line_end(self.text, self.at)].char_indices()
        {
            match letter {
                _ if is_escaped => {}
                '/' if !is_in_a_class => return Some(Quoted::ending_at(self.at + offset + 2)),
                '[' | ']' => is_in_a_class = letter == '[',
                _ => {}
            }
            is_escaped = !is_escaped && letter == '\\';
        }
        None
    }

    /// The string that the character `offset` bytes on opens, as in `~s(...)` or `%q|...|`.
    pub(super) fn delimited(&self, offset: usize) -> Option<Quoted> {
        let opener = self.rest[offset..].chars().next()?;
        let closer = match opener {
            '(' => ')',
            '[' => ']',
            '{' => '}',
            '<' => '>',
            '/' | '|' | '"' | '\'' | '!' => opener,
            _ => return None,
        };
        Some(Quoted::new(self.at + offset + 1, closer).long())
    }
}
