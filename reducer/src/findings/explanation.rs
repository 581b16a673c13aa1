//! Which test is missing for a mutant that none noticed. Only what is known is said.

use std::collections::HashMap;

use mutare_schema::{Mutant, NearestTests, RelPath, Report, Sighting};
use serde::{Deserialize, Serialize};

/// Operators that put another literal in place of one.
pub(super) const LITERALS: [&str; 7] =
    ["atom", "boolean", "char", "date", "float", "integer", "string"];
const NEGATIONS: [[&str; 2]; 5] =
    [["==", "!="], ["===", "!=="], ["<", ">="], [">", "<="], ["!", ""]];

/// Displays as a sentence with no capital or full stop.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum Explanation {
    #[strum(to_string = "no test reaches it: add one that runs this code, and checks what it does")]
    Unreached,
    #[strum(
        to_string = "tests reach it, but no input tells it from the original: add one that does"
    )]
    SameValues,
    #[strum(
        to_string = "the value changed and no test noticed: assert on its effect, with an input where it has one"
    )]
    Unnoticed,
    #[strum(
        to_string = "tests pass with it: none checks its effect, or none has an input on which it has one"
    )]
    Undetermined,
}

/// What was seen of each outcome of a decision or a condition, by its file, start and end.
pub(super) struct Outcomes<'a>(HashMap<(&'a RelPath, u32, u32, bool), &'a Sighting>);

impl<'a> Outcomes<'a> {
    pub(super) fn of(report: &'a Report) -> Self {
        let points = report.points();
        Self(
            points
                .filter_map(|(it, seen)| {
                    Some(((it.file, it.place.start, it.place.end, it.outcome?), seen))
                })
                .collect(),
        )
    }

    pub(super) fn explain_a_survivor(
        &self,
        mutant: &Mutant,
        probed: Option<&NearestTests>,
    ) -> Explanation {
        let Mutant { file, start, end, replacement, .. } = mutant;
        let forced = replacement.parse::<bool>().ok();
        let opposite = forced.and_then(|it| self.0.get(&(file, *start, *end, !it)));
        match (probed, opposite) {
            (Some(NearestTests { alike: true, .. }), _) | (_, Some(Sighting::Missed)) => {
                Explanation::SameValues
            }
            (_, Some(Sighting::Hit)) => Explanation::Unnoticed,
            (Some(_), _) if always_differs(mutant) => Explanation::Unnoticed,
            _ => Explanation::Undetermined,
        }
    }
}

fn always_differs(Mutant { operator, original, replacement, .. }: &Mutant) -> bool {
    let negates = |[one, other]: [&str; 2]| {
        NEGATIONS.contains(&[one, other]) || NEGATIONS.contains(&[other, one])
    };
    LITERALS.contains(&&**operator) || negates([original, replacement])
}
