//! `mutare:ignore` comments, in any language.

use std::ops::Range;

use mutare_schema::Mutant;

use crate::span::Lines;

pub const MARKER: &str = "mutare:ignore";

/// The source's request to leave out some of its mutants. Only the policy can grant it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkipRequest {
    pub line: u32,
    pub note: String,
    /// The mutants that start in these bytes.
    pub bytes: Result<Range<usize>, SkipError>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SkipError {
    #[error("`{MARKER}-start` has no `{MARKER}-end` after it")]
    Unclosed,
    #[error("`{MARKER}-end` has no `{MARKER}-start` before it")]
    Unopened,
    #[error(
        "`{MARKER}{0}` is none of `{MARKER}`, `{MARKER}-start`, `{MARKER}-end` and `{MARKER}-file`"
    )]
    Unknown(String),
}

/// `is_comment` says whether the byte at an offset belongs to a comment, its opening included.
pub fn in_comments(text: &str, is_comment: impl Fn(usize) -> bool) -> Vec<SkipRequest> {
    let lines = Lines::of(text);
    let (mut requests, mut open_regions) = (Vec::<SkipRequest>::new(), Vec::new());
    for (offset, _) in text.match_indices(MARKER) {
        let line = line_at(text, offset, lines.start());
        if !opens_its_comment(&text[line.start..offset]) || !is_comment(offset) {
            continue;
        }
        let rest = without_closing(&text[offset + MARKER.len()..line.end]);
        let (form, note) = rest.split_at(rest.find([' ', '\t', ':']).unwrap_or(rest.len()));
        let bytes = match form {
            "" => Ok(next_code(text, line, &is_comment)),
            "-file" => Ok(0..text.len()),
            "-start" => {
                open_regions.push((requests.len(), offset));
                Err(SkipError::Unclosed)
            }
            "-end" => match open_regions.pop() {
                Some((request, start)) => {
                    requests[request].bytes = Ok(line_at(text, start, 0).start..line.end);
                    continue;
                }
                None => Err(SkipError::Unopened),
            },
            other => Err(SkipError::Unknown(Mutant::cut_short(other))),
        };
        let note = Mutant::cut_short(note.trim_start_matches([' ', '\t', ':', '-']));
        requests.push(SkipRequest { line: lines.number(offset), note, bytes });
    }
    requests
}

/// The line around `offset`, with its line break. The first line starts at `first`.
fn line_at(text: &str, offset: usize, first: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(first, |end| end + 1);
    start..text[offset..].find('\n').map_or(text.len(), |length| offset + length + 1)
}

/// In `# write mutare:ignore here`, the marker is only mentioned.
fn opens_its_comment(before: &str) -> bool {
    before.trim_end().chars().next_back().is_none_or(|last| "/#*-;%!".contains(last))
}

fn without_closing(rest: &str) -> &str {
    let end = ["*/", "-->", "*)", "-}"].iter().filter_map(|closing| rest.find(closing)).min();
    rest[..end.unwrap_or(rest.len())].trim_end()
}

/// The first line from this one on that holds code.
fn next_code(
    text: &str,
    mut line: Range<usize>,
    is_comment: impl Fn(usize) -> bool,
) -> Range<usize> {
    let has_code = |line: &Range<usize>| {
        let mut letters = text[line.clone()].char_indices();
        letters.any(|(at, letter)| !letter.is_whitespace() && !is_comment(line.start + at))
    };
    while !has_code(&line) && line.end < text.len() {
        line = line_at(text, line.end, 0);
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Comments run from `#` to the end of the line.
    fn found(text: &str) -> Vec<String> {
        let is_comment = |at: usize| text[line_at(text, at, 0).start..=at].contains('#');
        let describe = |SkipRequest { line, note, bytes }| match bytes {
            Ok(bytes) => format!("{line} ({note}) {}", str::trim(&text[bytes])),
            Err(error) => format!("{line} {error}"),
        };
        in_comments(text, is_comment).into_iter().map(describe).collect()
    }

    #[test]
    fn a_marker_covers_its_own_line_or_else_the_next_with_code() {
        assert_eq!(found("a\nb # mutare:ignore: slow\r\nc"), ["2 (slow) b # mutare:ignore: slow"]);
        assert_eq!(found("\u{feff}# mutare:ignore */\n\n# more\nb\nc"), ["1 () b"]);
    }

    #[test]
    fn regions_nest_and_a_file_is_covered_from_anywhere() {
        let text = "a\n#mutare:ignore-start\n#mutare:ignore-start\nb\n#mutare:ignore-end\nc\n#mutare:ignore-end\nd";
        let covered =
            found(text).into_iter().map(|it| it.lines().filter(|it| it.len() == 1).collect());
        assert_eq!(covered.collect::<Vec<String>>(), ["bc", "b"]);
        assert_eq!(found("a\n# mutare:ignore-file"), ["2 () a\n# mutare:ignore-file"]);
    }

    #[test]
    fn code_and_talk_about_the_marker_ask_for_nothing() {
        assert!(
            found("a * mutare:ignore\n# write mutare:ignore or `mutare:ignore-file`").is_empty()
        );
    }

    #[test]
    fn a_marker_that_makes_no_sense_covers_nothing() {
        let found = found("# mutare:ignore-end\n# mutare:ignore[string]\n# mutare:ignore-start\na");
        assert!(found[0].starts_with("1 `mutare:ignore-end` has no"), "{found:?}");
        assert!(found[1].starts_with("2 `mutare:ignore[string]` is none"), "{found:?}");
        assert!(found[2].starts_with("3 `mutare:ignore-start` has no"), "{found:?}");
    }
}
