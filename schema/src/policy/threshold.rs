//! What a complete report is held to.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Dimension, Ratio};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Threshold {
    /// A key of the policy's `groups`, or `None` for the whole project.
    pub group: Option<String>,
    /// The most for [`Measure::NoCoverage`], and the least for any other.
    pub limit: Ratio,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Killed over killed and survived.
    Score,
    /// Not covered over killed, survived and not covered.
    NoCoverage,
    Coverage(Dimension),
}

impl Measure {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Score, Self::NoCoverage].into_iter().chain(Dimension::ALL.map(Self::Coverage))
    }

    /// The name in settings and reports.
    pub fn code(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::NoCoverage => "no_coverage",
            Self::Coverage(dimension) => dimension.code(),
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
