//! Byte ranges of a file, and where its lines start.

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub(crate) fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub(crate) fn join(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub(crate) fn len(self) -> usize {
        self.end - self.start
    }

    pub(crate) fn text(self, file: &str) -> &str {
        &file[self.start..self.end]
    }
}

#[derive(Debug)]
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub(crate) fn of(text: &str) -> Self {
        let first = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let later = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self(std::iter::once(first).chain(later).collect())
    }

    /// Where the first line starts, which is after any byte-order mark.
    pub(crate) fn start(&self) -> usize {
        self.0[0]
    }

    /// From 1.
    pub(crate) fn number(&self, offset: usize) -> u32 {
        self.0.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn position(&self, text: &str, offset: usize) -> (u32, u32) {
        let line = self.number(offset);
        let before = text.get(self.0[line as usize - 1]..offset).unwrap_or_default();
        (line, before.chars().count() as u32 + 1)
    }
}
