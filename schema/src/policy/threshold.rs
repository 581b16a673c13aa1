//! What a complete report is held to.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{Dimension, Policy, Ratio};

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
        let dimensions = Dimension::VARIANTS.iter().copied().map(Self::Coverage);
        [Self::Score, Self::NoCoverage].into_iter().chain(dimensions)
    }

    /// The name in settings and reports.
    pub fn code(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::NoCoverage => "no_coverage",
            Self::Coverage(dimension) => dimension.into(),
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

/// What a command line demands of the whole project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demands {
    pub min_score: Option<Ratio>,
    pub max_no_coverage: Option<Ratio>,
}

impl Policy {
    /// All that a report is held to, the project's score first. `extra` loosens no written limit.
    pub fn thresholds_with(&self, extra: Demands) -> Vec<Threshold> {
        let whole = |measure| move |limit| Threshold { group: None, limit, measure };
        let mut all =
            Vec::from_iter(self.min_score.max(extra.min_score).map(whole(Measure::Score)));
        all.extend(self.thresholds.iter().cloned());
        if let Some(limit) = extra.max_no_coverage {
            match all.iter_mut().find(|it| it.limits_no_coverage(None)) {
                Some(written) => written.limit = written.limit.min(limit),
                None => all.push(whole(Measure::NoCoverage)(limit)),
            }
        }
        // A score also limits `no_coverage`, or untested code would pass where a weak test fails.
        let is_open = |score: &&Threshold| {
            let is_strict = self.strict_score || score.group.is_none() && extra.min_score.is_some();
            let is_limited = |group| all.iter().any(|it| it.limits_no_coverage(group));
            is_strict && !is_limited(None) && !is_limited(score.group.as_ref())
        };
        let scores = all.iter().filter(|it| it.measure == Measure::Score).filter(is_open);
        let implied = scores.map(|score| Threshold {
            group: score.group.clone(),
            limit: score.limit.complement(),
            measure: Measure::NoCoverage,
        });
        let implied: Vec<_> = implied.collect();
        [all, implied].concat()
    }

    /// Replaces the project's own limits with those that are given.
    pub fn demand(&mut self, Demands { min_score, max_no_coverage }: Demands) {
        self.min_score = min_score.or(self.min_score);
        if let Some(limit) = max_no_coverage {
            self.thresholds.retain(|it| !it.limits_no_coverage(None));
            self.thresholds
                .insert(0, Threshold { group: None, limit, measure: Measure::NoCoverage });
        }
        self.strict_score = self.min_score.is_some()
            || self.thresholds.iter().any(|it| it.measure == Measure::Score);
    }
}

impl Threshold {
    fn limits_no_coverage(&self, group: Option<&String>) -> bool {
        self.measure == Measure::NoCoverage && self.group.as_ref() == group
    }
}
