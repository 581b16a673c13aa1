//! What a survey may read, and what the policy makes of what it finds.

use std::ops::RangeInclusive;

use mutare_schema::{Mutant, Reason, RelPath, SkipReason};

use crate::SkipRequest;

/// The files that a survey may read.
pub trait Sources: Sync {
    /// `None` when the artifact has no such file.
    fn read(&self, path: &RelPath) -> Option<Vec<u8>>;

    /// The mirrored file that a path leads to, through a link or not.
    fn resolve(&self, path: &RelPath) -> Option<RelPath>;

    /// As [`Self::resolve`], for source to mutate. A file that exists unmirrored is skipped.
    fn source(&self, path: &RelPath) -> Option<RelPath>;

    /// Lists a file in the report as unmeasured, if it is in scope.
    fn skip(&self, path: &RelPath, reason: SkipReason);

    fn is_in_scope(&self, path: &RelPath) -> bool;

    /// The topmost files and folders that git ignores.
    fn ignored(&self) -> &[RelPath];

    /// Whether a diff chooses what is measured.
    fn has_a_diff(&self) -> bool;

    /// Every regular file, and those outside that a link leads to, for a language that has no other
    /// way to find its sources.
    fn paths(&self) -> Vec<RelPath>;

    /// Whether the file would be in scope if there were no diff.
    fn is_selected(&self, path: &RelPath) -> bool;

    /// What the policy makes of each mutant of one file.
    fn filter(
        &self,
        path: &RelPath,
        candidates: &[Candidate],
        skips: &[SkipRequest],
    ) -> Vec<FilterResult>;

    /// Whether the map is to hold a coverage point that spans these lines.
    fn wants_points(&self, path: &RelPath, lines: RangeInclusive<u32>) -> bool;
}

/// A mutant that a survey found, before the policy has had its say.
pub struct Candidate<'a> {
    pub mutant: &'a Mutant,
    pub last_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilterResult {
    Measured,
    /// The mutant is in the map, and is neither built in nor run.
    Excluded(Reason),
    /// The mutant is not in the map.
    OutOfScope,
}
