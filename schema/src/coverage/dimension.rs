use std::fmt;

use serde::{Deserialize, Serialize};

/// A kind of point. Each has a denominator of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
}

impl Dimension {
    pub(crate) const ALL: [Self; 6] = [
        Self::Functions,
        Self::Statements,
        Self::Arms,
        Self::Decisions,
        Self::Conditions,
        Self::Mcdc,
    ];

    /// The name in documents, settings and reports.
    pub fn code(self) -> &'static str {
        match self {
            Self::Functions => "functions",
            Self::Statements => "statements",
            Self::Arms => "arms",
            Self::Decisions => "decisions",
            Self::Conditions => "conditions",
            Self::Mcdc => "mcdc",
        }
    }

    /// The name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Functions | Self::Statements => self.code(),
            Self::Arms => "arms and clauses",
            Self::Decisions => "decision outcomes",
            Self::Conditions => "condition outcomes",
            Self::Mcdc => "MC/DC",
        }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
