//! Which files, lines and operators a policy wants.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::RelPath;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter<T> {
    /// None means all.
    pub only: Vec<T>,
    pub except: Vec<T>,
}

impl<T> Filter<T> {
    pub(crate) fn is_empty(&self) -> bool {
        self.only.is_empty() && self.except.is_empty()
    }

    pub fn allows(&self, matches: impl Fn(&T) -> bool) -> bool {
        (self.only.is_empty() || self.only.iter().any(&matches)) && !self.except.iter().any(matches)
    }
}

impl<T> Default for Filter<T> {
    fn default() -> Self {
        Self { only: Vec::new(), except: Vec::new() }
    }
}

/// The lines that a diff adds or changes, sorted by path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedLines(Vec<ChangedFile>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedFile {
    pub path: RelPath,
    /// The first and the last line of each stretch, from 1, in order.
    pub ranges: Vec<(u32, u32)>,
}

impl ChangedLines {
    pub fn new(files: BTreeMap<RelPath, BTreeSet<u32>>) -> Self {
        let file = |(path, lines): (RelPath, BTreeSet<u32>)| {
            let lines = Vec::from_iter(lines);
            let stretches = lines.chunk_by(|line, next| line + 1 == *next);
            ChangedFile { path, ranges: stretches.map(|it| (it[0], it[it.len() - 1])).collect() }
        };
        Self(files.into_iter().filter(|(_, lines)| !lines.is_empty()).map(file).collect())
    }

    pub fn files(&self) -> &[ChangedFile] {
        &self.0
    }

    /// Whether any of these lines is changed.
    pub fn touch(&self, path: &RelPath, lines: RangeInclusive<u32>) -> bool {
        self.0.binary_search_by(|file| file.path.cmp(path)).is_ok_and(|position| {
            let ranges = &self.0[position].ranges;
            let next = ranges.get(ranges.partition_point(|(_, last)| last < lines.start()));
            next.is_some_and(|(first, _)| first <= lines.end())
        })
    }

    pub(crate) fn is_sorted(&self) -> bool {
        let in_order = |ChangedFile { ranges, .. }: &ChangedFile| {
            ranges.iter().all(|(first, last)| first <= last)
                && ranges.is_sorted_by(|a, b| a.1 < b.0)
        };
        self.0.is_sorted_by(|a, b| a.path < b.path) && self.0.iter().all(in_order)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::path;

    #[test]
    fn a_span_is_touched_by_any_changed_line_in_it() {
        let changed =
            ChangedLines::new([(path("a"), [2, 3, 7].into()), (path("b"), [].into())].into());
        assert_eq!(
            changed.files(),
            [ChangedFile { path: path("a"), ranges: vec![(2, 3), (7, 7)] }]
        );
        let touched =
            [1..=1, 1..=2, 3..=3, 4..=6, 4..=9, 8..=9].map(|it| changed.touch(&path("a"), it));
        assert_eq!(touched, [false, true, true, false, true, false]);
        assert!(!changed.touch(&path("b"), 1..=9));
    }
}
