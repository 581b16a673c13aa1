//! The mutants of a file.

use mutare_language::naming::name_edits;
use mutare_language::span::{Lines, Span};
use mutare_language::{Sources, skips};
use mutare_schema::{Mutant, RelPath, SkipReason};

use super::found::{Edit, Found};
use super::items::Items;
use super::line::Line;
use super::operators::FAMILIES;
use super::scan::{Dialect, Family, Kind, kind_of, scan};
use super::tree::{self, Grammar};

const LARGEST_FILE_MIB: usize = 4;
/// Only generated code has longer lines.
const LONGEST_LINE: usize = 10_000;
/// The most warnings about unreadable places in one file.
const MOST_WARNINGS: usize = 5;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum NotSource {
    Binary,
    Encoding,
    Large,
    Minified,
}

pub(super) fn is_named_as_source(path: &RelPath) -> bool {
    let kind = kind_of(path.as_str(), "");
    Grammar::of(&kind).is_some() || Dialect::of(&kind).family != Family::Unknown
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
    let Found { edits, comments, mut faults, abandoned, .. } = read(path, text);
    let lines = Lines::of(text);
    faults.dedup_by_key(|offset| lines.number(*offset));
    for &offset in faults.iter().take(MOST_WARNINGS) {
        let line = lines.number(offset);
        tracing::warn!(
            "{path}:{line}: the syntax is not understood here, so mutants may be missing"
        );
    }
    if let Some(offset) = abandoned {
        let line = lines.number(offset);
        tracing::warn!(
            "{path} is not mutated from line {line} on: too much of it is not understood"
        );
        sources.skip(path, SkipReason::Unreadable);
    }
    let skips =
        skips::in_comments(text, |offset| is_among(&comments, Span::new(offset, offset + 1)));
    let named = name_edits(path, text, edits, &skips, sources);
    named.into_iter().map(|(mutant, edit)| (mutant, edit.may_run)).collect()
}

pub(super) fn read(path: &RelPath, text: &str) -> Found {
    let kind = kind_of(path.as_str(), text);
    let Some(grammar) = Grammar::of(&kind) else { return by_line(text, &Dialect::of(&kind)) };
    let mut found = tree::survey(text, grammar);
    if !found.unparsed.is_empty() {
        let Found { edits, comments, .. } = by_line(text, &Dialect::of(&kind));
        found
            .edits
            .extend(edits.into_iter().filter(|it| is_among(&found.unparsed, it.proposal.span)));
        found.comments.extend(
            comments.into_iter().filter(|it| is_among(&found.unparsed, Span::at(it.start))),
        );
        found.comments.sort();
    }
    found
}

fn by_line(text: &str, dialect: &Dialect) -> Found {
    let scan = scan(text, dialect);
    let (comments, code): (Vec<_>, Vec<_>) =
        scan.tokens.into_iter().partition(|token| token.kind == Kind::Comment);
    let (mut items, mut edits) = (Items::default(), Vec::new());
    for line in Line::all(text, dialect, &code).iter().filter(|line| !line.is_preamble()) {
        let item = items.enter(line);
        for &(operator, propose) in FAMILIES {
            edits.extend(propose(line).into_iter().map(|it| Edit::new(operator, item.clone(), it)));
        }
    }
    let comments = comments.iter().map(|it| it.span).collect();
    Found {
        edits,
        comments,
        unparsed: Vec::new(),
        faults: scan.unclosed,
        abandoned: scan.abandoned,
    }
}

/// `spans` are in order and apart.
fn is_among(spans: &[Span], span: Span) -> bool {
    spans.get(spans.partition_point(|it| it.end <= span.start)).is_some_and(|it| it.contains(span))
}
