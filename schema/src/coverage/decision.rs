//! Decisions, the ways through them, and the pairs of ways that show a condition's effect.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Dimension, Place};

/// Conditions joined by operators that short-circuit. Evaluation starts at the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(Place, Vec<Condition>)", into = "(Place, Vec<Condition>)")]
pub struct Decision {
    pub place: Place,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(Place, Next, Next)", into = "(Place, Next, Next)")]
pub struct Condition {
    pub place: Place,
    pub if_true: Next,
    pub if_false: Next,
}

/// What follows a condition. Written as 0 for false, 1 for true, and else the position plus 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
pub enum Next {
    Outcome(bool),
    /// The position of a later condition.
    Condition(u32),
}

/// One way through a decision: the value of each condition, or `None` where it was skipped.
/// Written as text, such as `TF-`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Evaluation(pub Vec<Option<bool>>);

/// Two evaluations that were seen: one with the condition true, then one with it false.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Witness(pub Evaluation, pub Evaluation);

impl Decision {
    /// The decision's outcomes, then each condition's outcomes and MC/DC. True comes before false.
    pub(crate) fn points(&self) -> impl Iterator<Item = (Dimension, Place, Option<bool>)> + Clone {
        let both = |dimension, place| [true, false].map(|value| (dimension, place, Some(value)));
        let of_condition = move |&Condition { place, .. }: &Condition| {
            both(Dimension::Conditions, place).into_iter().chain([(Dimension::Mcdc, place, None)])
        };
        let own = both(Dimension::Decisions, self.place);
        own.into_iter().chain(self.conditions.iter().flat_map(of_condition))
    }

    pub fn point_count(&self) -> usize {
        2 + 3 * self.conditions.len()
    }

    /// `None` if the decision cannot be evaluated in that way.
    pub(crate) fn outcome(&self, evaluation: &Evaluation) -> Option<bool> {
        let mut next = Next::Condition(0);
        for ((position, condition), value) in (0..).zip(&self.conditions).zip(&evaluation.0) {
            match (next == Next::Condition(position), value) {
                (true, Some(value)) => next = condition.next(*value),
                (false, None) => {}
                _ => return None,
            }
        }
        match next {
            Next::Outcome(outcome) if evaluation.0.len() == self.conditions.len() => Some(outcome),
            _ => None,
        }
    }

    /// Whether the outcomes differ, and of the conditions that both evaluate only this one does.
    pub fn shows_effect(
        &self,
        position: usize,
        if_true: &Evaluation,
        if_false: &Evaluation,
    ) -> bool {
        let fits = |(other, values): (usize, (&Option<bool>, &Option<bool>))| match values {
            (Some(true), Some(false)) if other == position => true,
            (Some(one), Some(another)) => one == another,
            _ => true,
        };
        // Equal evaluations have the same outcome, so these must differ at `position`.
        if_true.0.iter().zip(&if_false.0).enumerate().all(fits)
            && self.outcome(if_true).zip(self.outcome(if_false)).is_some_and(|(a, b)| a != b)
    }

    pub(crate) fn is_sound(&self) -> bool {
        let leads_on = |position: usize, next| match next {
            Next::Outcome(_) => true,
            Next::Condition(later) => (position + 1..self.conditions.len()).contains(&(later as _)),
        };
        let mut conditions = self.conditions.iter().enumerate();
        !self.conditions.is_empty()
            && conditions.all(|(at, it)| leads_on(at, it.if_true) && leads_on(at, it.if_false))
    }
}

impl Condition {
    pub(crate) fn next(&self, value: bool) -> Next {
        if value { self.if_true } else { self.if_false }
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |value: &Option<bool>| value.map_or('-', |it| if it { 'T' } else { 'F' });
        f.pad(&self.0.iter().map(letter).collect::<String>())
    }
}

impl From<Evaluation> for String {
    fn from(evaluation: Evaluation) -> Self {
        evaluation.to_string()
    }
}

impl TryFrom<String> for Evaluation {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let value = |letter| match letter {
            'T' | 'F' => Ok(Some(letter == 'T')),
            '-' => Ok(None),
            _ => Err(format!("an evaluation holds {letter:?}, which is not T, F or -")),
        };
        text.chars().map(value).collect::<Result<_, _>>().map(Self)
    }
}

impl From<u32> for Next {
    fn from(number: u32) -> Self {
        if number < 2 { Self::Outcome(number == 1) } else { Self::Condition(number - 1) }
    }
}

impl From<Next> for u32 {
    fn from(next: Next) -> Self {
        match next {
            Next::Outcome(outcome) => outcome.into(),
            Next::Condition(position) => position + 1,
        }
    }
}

impl From<(Place, Next, Next)> for Condition {
    fn from((place, if_true, if_false): (Place, Next, Next)) -> Self {
        Self { place, if_true, if_false }
    }
}

impl From<Condition> for (Place, Next, Next) {
    fn from(Condition { place, if_true, if_false }: Condition) -> Self {
        (place, if_true, if_false)
    }
}

impl From<(Place, Vec<Condition>)> for Decision {
    fn from((place, conditions): (Place, Vec<Condition>)) -> Self {
        Self { place, conditions }
    }
}

impl From<Decision> for (Place, Vec<Condition>) {
    fn from(Decision { place, conditions }: Decision) -> Self {
        (place, conditions)
    }
}
