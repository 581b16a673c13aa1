//! Strings that start on the line after their opener, and end at a line that holds their tag.

use mutare_language::span::Span;

use super::{Family, is_in_a_word, line_before};

pub(super) struct Heredoc<'a> {
    pub(super) opener: Span,
    tag: &'a str,
    /// Whether code may follow the closing tag.
    ends_in_a_line: bool,
}

impl<'a> Heredoc<'a> {
    pub(super) fn opened(text: &'a str, at: usize, family: Family) -> Option<Self> {
        let after = text[at..].strip_prefix("<<")?;
        let after = match family {
            Family::Php => after.strip_prefix('<')?.trim_start_matches(' '),
            // In arithmetic, `<<` is a shift.
            Family::Shell if !line_before(text, at).contains("((") => {
                after.trim_start_matches(['-', ' ', '\\'])
            }
            Family::Ruby | Family::Unknown => after.trim_start_matches(['-', '~']),
            _ => return None,
        };
        let quote = after.chars().next().filter(|it| "'\"`".contains(*it));
        let inside = &after[quote.map_or(0, char::len_utf8)..];
        let is_past_the_tag =
            |it| quote.map_or(!is_in_a_word(it), |quote| it == quote) || it == '\n';
        let tag = &inside[..inside.find(is_past_the_tag)?];
        let is_plain = text[at + 2..].starts_with(tag) && family != Family::Shell;
        if !tag.starts_with(|it: char| if is_plain { it.is_uppercase() } else { !it.is_numeric() })
        {
            return None;
        }
        let end = text.len() - inside.len() + tag.len() + usize::from(quote.is_some());
        Some(Self { opener: Span::new(at, end), tag, ends_in_a_line: family == Family::Php })
    }

    /// The span from `start` to the end of the closing line.
    pub(super) fn body(&self, text: &str, start: usize) -> Option<Span> {
        let mut end = start;
        for line in text[start..].split_inclusive('\n') {
            end += line.len();
            let Some(rest) = line.trim().strip_prefix(self.tag) else { continue };
            if rest.is_empty() || self.ends_in_a_line && !rest.starts_with(is_in_a_word) {
                return Some(Span::new(start, end - usize::from(line.ends_with('\n'))));
            }
        }
        None
    }
}
