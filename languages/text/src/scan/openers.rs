//! What opens a string or a block comment, in each family of languages.

use super::cursor::Cursor;
use super::quoted::{Escape, Quoted};
use super::{Dialect, Family, is_in_a_word, line_before};

pub(super) fn at(text: &str, at: usize, dialect: &Dialect) -> Option<Quoted> {
    let here = Cursor { text, at, rest: &text[at..] };
    let has_c_comments =
        !matches!(dialect.family, Family::Elixir | Family::Lua | Family::Ruby | Family::Shell);
    if has_c_comments && let Some(comment) = here.between("/*", "*/") {
        let nested = dialect.nests_comments.then(|| "/*".to_owned());
        return Some(Quoted { nested, ..comment.comment() });
    }
    match dialect.family {
        Family::C => here.c_raw().or_else(|| here.quote()),
        Family::Elixir => (here.sigil().or_else(|| here.question_mark()))
            .or_else(|| Some(here.triple().or_else(|| here.quote())?.long().with_holes("#{"))),
        Family::Jvm => here
            .verbatim()
            .or_else(|| Some(here.triple().or_else(|| here.quote())?.with_holes("${"))),
        Family::Lua => here.long_bracket().or_else(|| here.quote()),
        Family::Php => here.quote().map(Quoted::long),
        Family::Ruby => here.ruby(),
        Family::Rust => (here.rust_raw().or_else(|| here.rust_character()))
            .or_else(|| here.between("\"", "\"").map(Quoted::long)),
        Family::Shell => here.shell(),
        Family::Swift => here.swift_raw().or_else(|| here.regex()).or_else(|| {
            let quoted = here.triple().or_else(|| here.between("\"", "\""))?;
            Some(quoted.with_holes("\\("))
        }),
        Family::Unknown => {
            here.triple().or_else(|| here.between("\"", "\"").map(Quoted::long)).or_else(|| {
                // A lone quote may be a prime, a quoted symbol or a type's variable.
                let quoted = here.between("'", "'").or_else(|| here.between("`", "`"))?;
                (!here.is_an_apostrophe() && quoted.end(text, &|_| None).is_some())
                    .then_some(quoted)
            })
        }
    }
}

/// The openers that belong to one language.
impl Cursor<'_> {
    /// `R"tag(...)tag"`
    fn c_raw(&self) -> Option<Quoted> {
        let inside = self.rest.strip_prefix('"').filter(|_| self.word_before().ends_with('R'))?;
        let tag = &inside[..inside.find(|it| !is_in_a_word(it))?];
        Some(self.between(&format!("\"{tag}("), &format!("){tag}\""))?.long().raw())
    }

    /// `~s(...)` or `~S"""`
    fn sigil(&self) -> Option<Quoted> {
        let name = self.rest.strip_prefix('~')?;
        let offset = 1 + name.find(|it: char| !it.is_ascii_alphabetic()).filter(|&it| it > 0)?;
        let there = Cursor { at: self.at + offset, rest: &self.rest[offset..], ..*self };
        let quoted = there.triple().or_else(|| self.delimited(offset))?;
        Some(if name.starts_with(char::is_lowercase) { quoted.with_holes("#{") } else { quoted })
    }

    /// `?a` or `?\n`
    fn question_mark(&self) -> Option<Quoted> {
        let after = self.rest.strip_prefix('?').filter(|_| self.word_before().is_empty())?;
        let after = after.strip_prefix('\\').unwrap_or(after);
        let letter = after.chars().next().filter(|it| !it.is_whitespace())?;
        Some(Quoted::ending_at(self.text.len() - after.len() + letter.len_utf8()))
    }

    /// C#'s `@"..."`
    fn verbatim(&self) -> Option<Quoted> {
        let quoted = self.between("@\"", "\"").or_else(|| self.between("@$\"", "\""))?;
        Some(Quoted { escape: Escape::Doubled, ..quoted.long() })
    }

    /// `[==[...]==]`, which is a comment after `--`.
    fn long_bracket(&self) -> Option<Quoted> {
        let dashes = if self.rest.starts_with("--") { "--" } else { "" };
        let level = repeated(self.rest[dashes.len()..].strip_prefix('[')?, '=');
        let quoted = self.between(&format!("{dashes}[{level}["), &format!("]{level}]"))?;
        Some(if dashes.is_empty() { quoted.long().raw() } else { quoted.comment() })
    }

    fn ruby(&self) -> Option<Quoted> {
        if self.rest.starts_with("=begin") && line_before(self.text, self.at).is_empty() {
            return self.between("=begin", "\n=end").map(Quoted::comment);
        }
        if let Some(after) = self.rest.strip_prefix('%') {
            let has_a_letter = after.starts_with(['q', 'Q', 'w', 'W', 'i', 'I', 'r', 'x']);
            let quoted = self.delimited(1 + usize::from(has_a_letter))?;
            let opener = &self.text[quoted.inside - 1..quoted.inside];
            let nested = (opener != quoted.closer).then(|| opener.to_owned());
            return (has_a_letter || self.expects_an_operand())
                .then_some(Quoted { nested, ..quoted });
        }
        let interpolated = || Some(self.quote().or_else(|| self.backtick())?.with_holes("#{"));
        let string = self.between("'", "'").or_else(interpolated).map(Quoted::long);
        string.or_else(|| self.regex())
    }

    /// `r#"..."#`
    fn rust_raw(&self) -> Option<Quoted> {
        let hashes = repeated(self.rest, '#');
        let is_raw = self.rest[hashes.len()..].starts_with('"')
            && ["r", "br", "cr"].contains(&self.word_before());
        is_raw.then(|| Quoted::new(self.at + hashes.len() + 1, format!("\"{hashes}")).long().raw())
    }

    /// `'a'`, but not the lifetime `'a`
    fn rust_character(&self) -> Option<Quoted> {
        let mut letters = self.rest.strip_prefix('\'')?.chars();
        self.quote().filter(|_| letters.next() == Some('\\') || letters.next() == Some('\''))
    }

    fn shell(&self) -> Option<Quoted> {
        if let Some(after) = self.rest.strip_prefix('\\') {
            let escaped = after.chars().next().filter(|it| !it.is_whitespace())?;
            return Some(Quoted::ending_at(self.at + 1 + escaped.len_utf8()));
        }
        let escapes = self.text[..self.at].ends_with('$');
        let single = self.between("'", "'").map(|it| if escapes { it } else { it.raw() });
        let double = || Some(self.between("\"", "\"")?.with_holes("$("));
        single.or_else(double).or_else(|| self.backtick()).map(Quoted::long)
    }

    /// `#"..."#`, `#"""` or `#/.../#`
    fn swift_raw(&self) -> Option<Quoted> {
        let hashes = Some(repeated(self.rest, '#')).filter(|it| !it.is_empty())?;
        let quoted = |it| self.between(&format!("{hashes}{it}"), &format!("{it}{hashes}"));
        let long = quoted("\"\"\"").or_else(|| quoted("/")).map(Quoted::long);
        long.or_else(|| quoted("\"")).map(Quoted::raw)
    }
}

/// The run of `letter` that the text starts with.
fn repeated(text: &str, letter: char) -> &str {
    &text[..text.len() - text.trim_start_matches(letter).len()]
}
