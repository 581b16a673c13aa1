//! The mutants and points of a run.

use std::ops::{Index, Range};

use serde::{Deserialize, Serialize};

use crate::{InlineSkip, Mutant, Ordinal, Point, Routine, Shard, SkippedFile};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Map {
    /// The skips that the policy allows, sorted by file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skips: Vec<InlineSkip>,
    /// Sorted by file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<Routine>,
    /// Sorted by file, start, end and id.
    pub mutants: Vec<Mutant>,
    /// Sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<SkippedFile>,
    /// The packages that a run with no options would mutate, and this one does not. Sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unselected: Vec<String>,
}

impl Map {
    pub fn new(mut mutants: Vec<Mutant>) -> Self {
        mutants.sort_by(|a, b| a.order().cmp(&b.order()));
        Self { mutants, ..Self::default() }
    }

    pub fn ordinals(&self) -> impl ExactSizeIterator<Item = Ordinal> + Clone + use<> {
        (0..self.mutants.len() as u32).map(Ordinal)
    }

    /// In the order of the sightings in a plan or a report.
    pub fn points(&self) -> impl Iterator<Item = Point<'_>> + Clone {
        self.points.iter().flat_map(Routine::points)
    }

    pub fn point_count(&self) -> usize {
        self.points.iter().map(Routine::point_count).sum()
    }

    pub fn point_index(&self) -> PointIndex {
        let mut starts = vec![0];
        for routine in &self.points {
            starts.push(starts[starts.len() - 1] + routine.point_count());
        }
        PointIndex(starts)
    }
}

/// Where the points of each routine lie among all of a map's.
pub struct PointIndex(Vec<usize>);

impl PointIndex {
    /// The positions of the shard's points, in order.
    pub fn of_shard(&self, shard: Shard) -> impl Iterator<Item = usize> + Clone {
        let range = |ends: &[usize]| Range { start: ends[0], end: ends[1] };
        shard.share_of(self.0.windows(2)).flat_map(range)
    }
}

impl Index<Ordinal> for Map {
    type Output = Mutant;

    fn index(&self, ordinal: Ordinal) -> &Mutant {
        &self.mutants[ordinal.index()]
    }
}
