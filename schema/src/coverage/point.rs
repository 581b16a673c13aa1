//! A coverage point: its kind and its place.

use serde::{Deserialize, Serialize};

use crate::RelPath;

/// A kind of point. Each has a denominator of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Dimension {
    Functions,
    Statements,
    /// Match arms and clauses.
    Arms,
    /// The two outcomes of each decision.
    Decisions,
    /// The two outcomes of each condition of a decision.
    Conditions,
    /// Each condition, shown to change its decision's outcome by itself.
    Mcdc,
    Calls,
    /// The passing and the failing of each place that can fail.
    Traps,
}

impl Dimension {
    /// The name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Functions | Self::Statements | Self::Calls => self.into(),
            Self::Arms => "arms and clauses",
            Self::Decisions => "decision outcomes",
            Self::Conditions => "condition outcomes",
            Self::Mcdc => "MC/DC",
            Self::Traps => "trap outcomes",
        }
    }
}

/// Counted as a mutant's are: lines and characters from 1, and bytes of the file on disk from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[u32; 4]", into = "[u32; 4]")]
pub struct Place {
    pub line: u32,
    pub column: u32,
    pub start: u32,
    pub end: u32,
}

/// One thing that tests can be seen to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point<'a> {
    pub dimension: Dimension,
    pub file: &'a RelPath,
    pub item: &'a str,
    pub place: Place,
    /// Which outcome of a decision or condition. A trap that passes has `true`.
    pub outcome: Option<bool>,
}

impl From<[u32; 4]> for Place {
    fn from([line, column, start, end]: [u32; 4]) -> Self {
        Self { line, column, start, end }
    }
}

impl From<Place> for [u32; 4] {
    fn from(Place { line, column, start, end }: Place) -> Self {
        [line, column, start, end]
    }
}
