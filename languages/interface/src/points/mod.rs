//! Coverage points, as far as they are the same in every language.
//!
//! A language finds points, and says in which cells a probe records them. Points share cells
//! wherever one implies the other.

mod decision_cells;
mod diagram;
mod point_reader;
#[cfg(test)]
mod tests;

use mutare_schema::{Place, RelPath, Routine, Sighting};

pub use self::decision_cells::{DecisionCells, Operand};
pub use self::diagram::{Diagram, Logic};
pub use self::point_reader::{CellSource, PointReader};
use crate::Sources;
use crate::span::{Lines, Span};

/// One thing that a probe can record, numbered within its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(pub u32);

impl Cell {
    pub fn plus(self, later: u32) -> Self {
        Self(self.0 + later)
    }
}

/// A test of whether the policy wants the point at a span of this file.
pub fn wanted(path: &RelPath, text: &str, sources: &dyn Sources) -> impl Fn(Span) -> bool {
    let lines = Lines::of(text);
    let lines_of = move |it: Span| lines.number(it.start)..=lines.number(it.end.saturating_sub(1));
    move |span| sources.wants_points(path, lines_of(span))
}

/// The points of one function, or of a closure outside any.
#[derive(Clone, Default)]
pub struct FunctionPoints {
    pub item: String,
    pub function: Option<SimplePoint>,
    pub statements: Vec<SimplePoint>,
    pub arms: Vec<SimplePoint>,
    pub decisions: Vec<DecisionCells>,
}

/// Code that is hit when its cell is.
#[derive(Clone, Copy)]
pub struct SimplePoint {
    pub span: Span,
    pub cell: Cell,
}

impl FunctionPoints {
    fn plain(&self) -> impl Iterator<Item = &SimplePoint> {
        self.function.iter().chain(&self.statements).chain(&self.arms)
    }

    /// Keeps the points that pass the test, in source order. Says whether any are left.
    pub fn narrow(&mut self, is_wanted: impl Fn(Span) -> bool) -> bool {
        self.function = self.function.filter(|it| is_wanted(it.span));
        for list in [&mut self.statements, &mut self.arms] {
            list.retain(|it| is_wanted(it.span));
            list.sort_by_key(|it| it.span);
        }
        self.decisions.retain(|it| is_wanted(it.span));
        self.decisions.sort_by_key(|it| it.span);
        self.plain().next().is_some() || !self.decisions.is_empty()
    }

    /// The cells that the points are read from. Of a decision's ways, only the first is given.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.plain().map(|it| it.cell).chain(self.decisions.iter().flat_map(DecisionCells::cells))
    }

    /// `position` gives the line and the column of an offset.
    pub fn routine(&self, path: &RelPath, position: impl Fn(usize) -> (u32, u32)) -> Routine {
        let place = |span: Span| {
            let (line, column) = position(span.start);
            Place { line, column, start: span.start as u32, end: span.end as u32 }
        };
        let places = |list: &[SimplePoint]| list.iter().map(|it| place(it.span)).collect();
        Routine {
            arms: places(&self.arms),
            file: path.clone(),
            item: self.item.clone(),
            function: self.function.map(|it| place(it.span)),
            decisions: self.decisions.iter().map(|it| it.decision(place)).collect(),
            statements: places(&self.statements),
        }
    }

    /// One sighting for each point, in the order of [`Self::routine`].
    fn sightings(&self, seen: &impl Fn(Cell) -> Sighting) -> impl Iterator<Item = Sighting> {
        let decided = self.decisions.iter().flat_map(|choice| choice.sightings(seen));
        self.plain().map(|it| seen(it.cell)).chain(decided)
    }
}
