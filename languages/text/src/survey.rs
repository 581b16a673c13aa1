//! The mutants of a file.

use mutare_language::naming::{PlainEdit, name_edits};
use mutare_language::span::{Lines, Span};
use mutare_language::{Sources, skips};
use mutare_schema::{Mutant, Reason, RelPath, SkipReason};

use super::items::Items;
use super::line::Line;
use super::operators::{FAMILIES, Proposal};
use super::scan::{Dialect, Family, Kind, scan};

const LARGEST_FILE_MIB: usize = 4;
/// Only generated code has longer lines.
const LONGEST_LINE: usize = 10_000;
/// The most warnings about unclosed strings in one file.
const MOST_WARNINGS: usize = 5;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum NotSource {
    Binary,
    Encoding,
    Large,
    Minified,
}

pub(super) fn is_named_as_source(path: &RelPath) -> bool {
    Dialect::of(path.as_str(), "").family != Family::Unknown
}

pub(super) fn source(bytes: &[u8]) -> Result<&str, NotSource> {
    match str::from_utf8(bytes) {
        _ if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") => {
            Err(NotSource::Encoding)
        }
        _ if bytes.contains(&0) => Err(NotSource::Binary),
        _ if bytes.len() > LARGEST_FILE_MIB << 20 => Err(NotSource::Large),
        Err(_) => Err(NotSource::Encoding),
        Ok(text) if text.lines().any(|line| line.len() > LONGEST_LINE) => Err(NotSource::Minified),
        Ok(text) => Ok(text),
    }
}

/// The file's mutants, each with whether the policy lets it run.
pub(super) fn mutants(path: &RelPath, text: &str, sources: &dyn Sources) -> Vec<(Mutant, bool)> {
    let dialect = Dialect::of(path.as_str(), text);
    let scan = scan(text, &dialect);
    let lines = Lines::of(text);
    for &offset in scan.unclosed.iter().take(MOST_WARNINGS) {
        tracing::warn!(
            "{path}:{}: a string or a comment seems never to close; it is taken to end with its line",
            lines.number(offset)
        );
    }
    if let Some(offset) = scan.abandoned {
        let line = lines.number(offset);
        tracing::warn!("{path} is not mutated from line {line} on: too many strings never close");
        sources.skip(path, SkipReason::Unreadable);
    }

    let (comments, code): (Vec<_>, Vec<_>) =
        scan.tokens.into_iter().partition(|token| token.kind == Kind::Comment);
    let (mut items, mut edits) = (Items::default(), Vec::new());
    for line in Line::all(text, &dialect, &code).iter().filter(|line| !line.is_preamble()) {
        let item = items.enter(line);
        for &(operator, propose) in FAMILIES {
            let edit = |proposal| Edit { operator, item: item.clone(), proposal, may_run: true };
            edits.extend(propose(line).into_iter().map(edit));
        }
    }
    let skips = skips::in_comments(text, |offset| {
        let next = comments.partition_point(|comment| comment.span.end <= offset);
        comments.get(next).is_some_and(|comment| comment.span.start <= offset)
    });
    let named = name_edits(path, text, edits, &skips, sources);
    named.into_iter().map(|(mutant, edit)| (mutant, edit.may_run)).collect()
}

struct Edit {
    operator: &'static str,
    item: String,
    proposal: Proposal,
    may_run: bool,
}

impl PlainEdit for Edit {
    fn place(&self) -> (&str, &str, Span) {
        (self.operator, &self.item, self.proposal.span)
    }

    fn replacement(&self, _: &str) -> String {
        self.proposal.replacement.clone()
    }

    fn exclude(&mut self, _: Reason) {
        self.may_run = false;
    }
}
