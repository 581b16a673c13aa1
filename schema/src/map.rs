//! The mutants and points of a run.

use std::ops::{Index, Range};

use serde::{Deserialize, Serialize};

use crate::{InlineSkip, MutantId, Point, RelPath, Routine, Shard, SkippedFile};

/// How much of a long original a document keeps.
const KEPT_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Map {
    /// Those that the policy grants, sorted by file.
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

/// A mutant's position in the map. With the run, it names an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ordinal(pub u32);

impl Ordinal {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One plain source edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutant {
    pub id: MutantId,
    /// A byte offset in the file as it is on disk, like `start`.
    pub end: u32,
    pub file: RelPath,
    /// The enclosing item, such as `Version::parse`.
    pub item: String,
    /// Counts from 1.
    pub line: u32,
    pub start: u32,
    /// Counts characters, from 1.
    pub column: u32,
    pub operator: String,
    /// Cut short when long; see [`Mutant::cut_short`].
    pub original: String,
    pub replacement: String,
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

impl Mutant {
    /// The `item` of code that lies in none.
    pub const TOP_LEVEL: &str = "the top level";

    /// The text, or its first 1,000 bytes (whole characters only) and an ellipsis.
    pub fn cut_short(text: &str) -> String {
        if text.len() <= KEPT_BYTES {
            return text.to_owned();
        }
        format!("{}…", &text[..text.floor_char_boundary(KEPT_BYTES)])
    }

    pub(crate) fn order(&self) -> impl Ord + '_ {
        (&self.file, self.start, self.end, &self.id)
    }
}
