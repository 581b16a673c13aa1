//! The points of a map, which holds them by function to keep them small.

use serde::{Deserialize, Serialize};

use crate::{Decision, Dimension, Place, Point, RelPath};

/// The points of one function, or of a closure outside any. One shard holds them all, so they
/// come from one probe and agree with each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routine {
    pub arms: Vec<Place>,
    pub file: RelPath,
    /// Such as `Version::parse`.
    pub item: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Place>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traps: Vec<(Place, Trap)>,
    /// `None` for a closure, and for a function that the scope holds only parts of.
    pub function: Option<Place>,
    pub decisions: Vec<Decision>,
    pub statements: Vec<Place>,
}

/// A place that can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trap {
    /// It passes or fails, as `unwrap` does.
    Check,
    /// It always fails, as `panic!` does.
    Raise,
}

impl Trap {
    fn outcomes(self) -> &'static [bool] {
        match self {
            Self::Check => &[true, false],
            Self::Raise => &[false],
        }
    }
}

impl Routine {
    pub fn new(file: RelPath, item: String) -> Self {
        let (arms, calls, traps, decisions, statements) = Default::default();
        Self { arms, file, item, calls, traps, function: None, decisions, statements }
    }

    /// The function, the statements, the arms, the calls, the traps, and then the points of each decision in turn.
    pub(crate) fn points(&self) -> impl Iterator<Item = Point<'_>> + Clone {
        let plain = |dimension| move |place: &Place| (dimension, *place, None);
        let (file, item) = (&self.file, self.item.as_str());
        (self.function.iter().map(plain(Dimension::Functions)))
            .chain(self.statements.iter().map(plain(Dimension::Statements)))
            .chain(self.arms.iter().map(plain(Dimension::Arms)))
            .chain(self.calls.iter().map(plain(Dimension::Calls)))
            .chain(self.traps.iter().flat_map(|&(place, trap)| {
                trap.outcomes().iter().map(move |&it| (Dimension::Traps, place, Some(it)))
            }))
            .chain(self.decisions.iter().flat_map(Decision::points))
            .map(move |(dimension, place, outcome)| Point { dimension, file, item, place, outcome })
    }

    pub(crate) fn point_count(&self) -> usize {
        self.plain_count() + self.decisions.iter().map(Decision::point_count).sum::<usize>()
    }

    /// How many points come before those of the decisions.
    pub(crate) fn plain_count(&self) -> usize {
        let lists = [&self.statements, &self.arms, &self.calls].map(Vec::len);
        let traps = self.traps.iter().map(|(_, trap)| trap.outcomes().len());
        usize::from(self.function.is_some()) + lists.into_iter().chain(traps).sum::<usize>()
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.point_count() > 0
            && self.points().all(|point| point.place.start <= point.place.end)
            && self.decisions.iter().all(Decision::is_sound)
    }
}
