//! What was seen of a point, and whether a set of sightings can be true.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Decision, Evaluation, FieldError, Routine, Witness};

/// Of two sightings of one point, the greater counts. That makes merging a union.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Sighting {
    /// No partial holds the point, so the report is incomplete.
    Unmeasured,
    /// The point was not seen, but a probe record is damaged.
    Doubtful,
    NotCompiled,
    NotInstrumented,
    /// MC/DC of a decision with too many ways through it.
    OverLimit,
    Missed,
    Hit,
    /// A hit of MC/DC.
    Witnessed(Box<Witness>),
}

impl Sighting {
    pub fn is_hit(&self) -> bool {
        matches!(self, Self::Hit | Self::Witnessed(_))
    }

    /// Whether the point is in no denominator.
    pub fn is_excluded(&self) -> bool {
        matches!(self, Self::NotCompiled | Self::NotInstrumented | Self::OverLimit)
    }

    /// Whether the point may be a hit or a miss.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unmeasured | Self::Doubtful)
    }
}

impl fmt::Display for Sighting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Witnessed(pair) => write!(f, "witnessed by {} and {}", pair.0, pair.1),
            _ => f.pad(self.into()),
        }
    }
}

/// Demands one sighting for each point of `routines`, and a true witness for each hit of MC/DC.
pub(crate) fn check_sightings<'a>(
    routines: impl Iterator<Item = &'a Routine>,
    mut sightings: &[Sighting],
) -> Result<(), FieldError> {
    let miscounted = || FieldError::new("points", "does not have one entry for each point");
    for routine in routines {
        let plain = sightings.split_off(..routine.plain_count()).ok_or_else(miscounted)?;
        check_plain(plain).map_err(|problem| FieldError::new("points", problem))?;
        for decision in &routine.decisions {
            let own = sightings.split_off(..decision.point_count()).ok_or_else(miscounted)?;
            check_decision(decision, own).map_err(|problem| {
                let (file, place) = (routine.file.as_str(), decision.place);
                let at =
                    format!("{}:{}:{}", crate::printable_inline(file), place.line, place.column);
                FieldError::new("points", format!("{problem} in the decision at {at}"))
            })?;
        }
    }
    if sightings.is_empty() { Ok(()) } else { Err(miscounted()) }
}

type Problem = &'static str;

fn demand(holds: bool, problem: Problem) -> Result<(), Problem> {
    holds.then_some(()).ok_or(problem)
}

fn check_plain(sightings: &[Sighting]) -> Result<(), Problem> {
    let is_plain = |it: &Sighting| !matches!(it, Sighting::Witnessed(_) | Sighting::OverLimit);
    let problem = "holds for another point what only MC/DC can have";
    demand(sightings.iter().all(is_plain), problem)
}

fn check_decision(decision: &Decision, sightings: &[Sighting]) -> Result<(), Problem> {
    let (outcomes, conditions) = sightings.split_at(2);
    let (conditions, _) = conditions.as_chunks::<3>();
    let side = |value: bool| usize::from(!value);
    let was_seen = |evaluation: &Evaluation| {
        let mut values = conditions.iter().zip(&evaluation.0);
        values.all(|(seen, value)| value.is_none_or(|value| seen[side(value)].is_hit()))
            && decision.outcome(evaluation).is_some_and(|outcome| outcomes[side(outcome)].is_hit())
    };
    check_plain(outcomes)?;
    for (position, [both @ .., mcdc]) in conditions.iter().enumerate() {
        check_plain(both)?;
        demand(*mcdc != Sighting::Hit, "holds MC/DC with no witness")?;
        if let Sighting::Witnessed(pair) = mcdc {
            let shows = decision.shows_effect(position, &pair.0, &pair.1);
            demand(shows, "holds a witness that shows no effect")?;
            let seen = was_seen(&pair.0) && was_seen(&pair.1);
            demand(seen, "holds a witness with outcomes that were not hit")?;
        }
    }
    Ok(())
}
