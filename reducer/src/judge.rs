//! Whether a report passes.

use std::fmt;

use mutare_schema::{Exit, Ratio, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    Incomplete,
    NoThreshold,
    /// No mutant was killed or survived, so there is no score to hold to the minimum.
    NotApplicable {
        minimum: Ratio,
    },
    Met {
        score: Ratio,
        minimum: Ratio,
    },
    Failed {
        score: Ratio,
        minimum: Ratio,
    },
}

/// Holds the score to the higher of the policy's minimum and `min_score`.
pub fn judge(report: &Report, min_score: Option<Ratio>) -> Judgement {
    match (report.manifest.policy.min_score.max(min_score), report.totals.score()) {
        _ if !report.complete => Judgement::Incomplete,
        (None, _) => Judgement::NoThreshold,
        (Some(minimum), None) => Judgement::NotApplicable { minimum },
        (Some(minimum), Some(score)) if score >= minimum => Judgement::Met { score, minimum },
        (Some(minimum), Some(score)) => Judgement::Failed { score, minimum },
    }
}

impl Judgement {
    pub fn exit(self) -> Exit {
        match self {
            Self::Incomplete => Exit::Incomplete,
            Self::Failed { .. } => Exit::Threshold,
            Self::NoThreshold | Self::NotApplicable { .. } | Self::Met { .. } => Exit::Success,
        }
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomplete => write!(f, "an incomplete report meets no threshold"),
            Self::NoThreshold => write!(f, "no minimum score is set"),
            Self::NotApplicable { minimum } => write!(
                f,
                "the minimum score of {minimum} is not applicable: no mutant was killed or survived"
            ),
            Self::Met { score, minimum } => {
                write!(f, "the score of {} meets the minimum of {minimum}", beside(score, minimum))
            }
            Self::Failed { score, minimum } => {
                write!(
                    f,
                    "the score of {} is below the minimum of {minimum}",
                    beside(score, minimum)
                )
            }
        }
    }
}

/// With enough decimals that a score which meets the minimum does not look smaller.
fn beside(score: &Ratio, minimum: &Ratio) -> String {
    let decimals =
        minimum.to_string().split_once('.').map_or(0, |(_, rest)| rest.len() - "%".len());
    format!("{score:.*}", decimals.max(1))
}
