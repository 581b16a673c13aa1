//! Coverage points, as far as they are the same in every language.
//!
//! A language finds points, and says in which cells a probe records them. Points share cells
//! wherever one implies the other.

mod decision_cells;
mod diagram;
mod point_reader;
#[cfg(test)]
mod tests;

use mutare_schema::{Place, RelPath, Routine, Sighting, Trap};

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
    pub calls: Vec<SimplePoint>,
    pub traps: Vec<TrapCells>,
    pub decisions: Vec<DecisionCells>,
}

#[derive(Clone, Copy)]
pub struct TrapCells {
    pub span: Span,
    /// `None` if it always fails.
    pub passed: Option<Cell>,
    pub failed: Cell,
    /// Is hit if what looks like a trap has a type that does not say whether it fails.
    pub unknown: Option<Cell>,
}

impl TrapCells {
    /// Its failing has the cell after that of its passing.
    pub fn checking(span: Span, passed: Cell) -> Self {
        Self { span, passed: Some(passed), failed: passed.plus(1), unknown: None }
    }

    pub fn raising(span: Span, failed: Cell) -> Self {
        Self { span, passed: None, failed, unknown: None }
    }

    fn outcomes(&self) -> impl Iterator<Item = Cell> + use<> {
        self.passed.into_iter().chain([self.failed])
    }
}

/// Code that is hit when its cell is.
#[derive(Clone, Copy)]
pub struct SimplePoint {
    pub span: Span,
    pub cell: Cell,
}

impl FunctionPoints {
    fn plain(&self) -> impl Iterator<Item = &SimplePoint> {
        self.function.iter().chain(&self.statements).chain(&self.arms).chain(&self.calls)
    }

    /// Keeps the points that pass the test, in source order. Says whether any are left.
    pub fn narrow(&mut self, is_wanted: impl Fn(Span) -> bool) -> bool {
        self.function = self.function.filter(|it| is_wanted(it.span));
        for list in [&mut self.statements, &mut self.arms, &mut self.calls] {
            list.retain(|it| is_wanted(it.span));
            list.sort_by_key(|it| it.span);
        }
        self.traps.retain(|it| is_wanted(it.span));
        self.traps.sort_by_key(|it| it.span);
        self.decisions.retain(|it| is_wanted(it.span));
        self.decisions.sort_by_key(|it| it.span);
        self.cells().next().is_some()
    }

    /// The cells that the points are read from. Of a decision's ways, only the first is given.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.plain()
            .map(|it| it.cell)
            .chain(self.traps.iter().flat_map(TrapCells::outcomes))
            .chain(self.decisions.iter().flat_map(DecisionCells::cells))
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
            calls: places(&self.calls),
            traps: self
                .traps
                .iter()
                .map(|it| (place(it.span), it.passed.map_or(Trap::Raise, |_| Trap::Check)))
                .collect(),
            function: self.function.map(|it| place(it.span)),
            decisions: self.decisions.iter().map(|it| it.decision(place)).collect(),
            statements: places(&self.statements),
        }
    }

    /// One sighting for each point, in the order of [`Self::routine`].
    fn sightings(&self, seen: &impl Fn(Cell) -> Sighting) -> impl Iterator<Item = Sighting> {
        let decided = self.decisions.iter().flat_map(|choice| choice.sightings(seen));
        let traps = self.traps.iter().flat_map(move |trap| {
            let is_unknown = trap.unknown.is_some_and(|cell| seen(cell).is_hit());
            trap.outcomes()
                .map(move |cell| if is_unknown { Sighting::NotInstrumented } else { seen(cell) })
        });
        self.plain().map(|it| seen(it.cell)).chain(traps).chain(decided)
    }
}
