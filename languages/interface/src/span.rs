//! Byte ranges of a file, and where its lines start.

use std::ops::RangeInclusive;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn text(self, file: &str) -> &str {
        &file[self.start..self.end]
    }
}

#[derive(Debug)]
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        let first = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let later = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self(std::iter::once(first).chain(later).collect())
    }

    /// Where the first line starts, which is after any byte-order mark.
    pub fn start(&self) -> usize {
        self.0[0]
    }

    /// The line of an offset, from 1.
    pub fn number(&self, offset: usize) -> u32 {
        self.0.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The lines of the first and the last byte. An empty span is on the line of its start.
    pub fn covering(&self, span: Span) -> RangeInclusive<u32> {
        self.number(span.start)..=self.number(span.end.saturating_sub(1).max(span.start))
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, text: &str, offset: usize) -> (u32, u32) {
        let line = self.number(offset);
        let before = text.get(self.0[line as usize - 1]..offset).unwrap_or_default();
        (line, before.chars().count() as u32 + 1)
    }
}
