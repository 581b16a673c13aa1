//! A file's coverage points, and the marks that record them.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use mutare_language::Sources;
use mutare_language::points::{Cell, FunctionPoints, wanted};
use mutare_language::span::Span;
use mutare_schema::Routine;

use super::{File, Key, path_hash};

/// No mutant's key is as large.
const FIRST_KEY: Key = 1 << 56;
const CELL_BITS: u32 = 24;

#[derive(Default)]
pub(crate) struct Points {
    pub(crate) found: Vec<FunctionPoints>,
    pub(crate) marks: Vec<Mark>,
    /// The cells of a function and of one of its clauses, for each clause.
    pub(crate) clauses: Vec<(Cell, Cell)>,
    pub(crate) cells: u32,
    first_key: Key,
    /// The number by which a layout names the mark at the file's first cell.
    first_number: u32,
}

/// Code that records consecutive cells. A metamutant has all of a mark or none of it.
pub(crate) struct Mark {
    pub(crate) cell: Cell,
    pub(crate) cells: u32,
    pub(crate) span: Span,
    /// The function clause around the mark.
    pub(crate) clause: Span,
    pub(crate) shape: Shape,
}

pub(crate) enum Shape {
    /// A call in front of a statement, unless a switch at one of these offsets records it already.
    Statement { starts: Vec<usize> },
    /// A call in front of a clause's first statement, which records the function's cell too.
    Clause { function: Cell },
    /// A call in front of another, which stays a tail call.
    Before,
    /// A call around an argument, made once that has its value.
    After,
    /// A call around each condition, with two cells for each, and then any cells for the ways.
    Conditions { leaves: Vec<(Span, u32)>, has_ways: bool },
}

impl Points {
    pub(crate) fn number(&self, mark: &Mark) -> u32 {
        self.first_number + mark.cell.0
    }

    pub(crate) fn keys(&self) -> Range<Key> {
        self.first_key..self.key(Cell(self.cells))
    }

    pub(crate) fn key(&self, cell: Cell) -> Key {
        self.first_key + Key::from(cell.0)
    }

    /// Keeps the points that pass the test, and the marks that those need.
    fn narrow(&mut self, is_wanted: impl Fn(Span) -> bool) {
        self.found.retain_mut(|found| found.narrow(&is_wanted));
        let needed: BTreeSet<_> = self.found.iter().flat_map(FunctionPoints::cells).collect();
        let clauses: HashSet<_> =
            self.marks.iter().filter(|it| needed.contains(&it.cell)).map(|it| it.clause).collect();
        self.marks.retain(|mark| match mark.shape {
            Shape::Clause { function } => {
                needed.contains(&function) || clauses.contains(&mark.clause)
            }
            _ => needed.contains(&mark.cell),
        });
    }
}

impl Mark {
    /// Whether a macro that is called here would see the mark among its arguments.
    pub(crate) fn is_read_by(&self, call: Span) -> bool {
        call.contains(self.span) && call != self.span
            || matches!(&self.shape, Shape::Conditions { leaves, .. }
                if leaves.iter().any(|&(leaf, _)| call.contains(leaf) && call != leaf))
    }
}

/// Numbers the cells of all files, and gives the points of the map.
pub(super) fn number(files: &mut [File], sources: &dyn Sources) -> Vec<Routine> {
    let (mut taken, mut next, mut routines) = (HashSet::new(), 0, Vec::new());
    for File { source, points, .. } in files {
        points.narrow(wanted(&source.path, &source.text, sources));
        let free = (path_hash(&source.path)..).find(|&slot| taken.insert(slot)).unwrap_or_default();
        points.first_key = FIRST_KEY + (free << CELL_BITS);
        (points.first_number, next) = (next, next + points.cells);
        let position = |offset| source.lines.position(&source.text, offset);
        routines.extend(points.found.iter().map(|found| found.routine(&source.path, position)));
    }
    routines
}
