//! Finding a function's coverage points, and the marks that record them.

mod calls;
mod decisions;
mod finder;
mod first_evaluated;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use mutare_language::Sources;
use mutare_language::points::{Cell, FunctionPoints, wanted};
use mutare_schema::Routine;

pub(super) use self::finder::{Code, Context};
use super::syntax::{InsertionPoint, Source, Span};

/// The points of one file.
#[derive(Default)]
pub(crate) struct Points {
    pub(crate) found: Vec<FunctionPoints>,
    /// In the order of their cells.
    pub(crate) marks: Vec<Mark>,
    pub(crate) cells: u32,
    /// The number that the runtime knows the file's first cell by.
    pub(crate) first: u32,
}

/// Text that a metamutant gains or goes without as one piece, and that records a run of cells.
pub(crate) struct Mark {
    pub(crate) cell: Cell,
    pub(crate) cells: u32,
    /// A position in the file's bodies. `None` in code that the compiler evaluates.
    pub(crate) body: Option<usize>,
    /// In a `const fn`, or a body that a macro may read, only a switch shows that a call is safe.
    pub(crate) needs_a_switch: bool,
    /// A position in the file's `cfg` conditions.
    pub(crate) condition: usize,
    /// The call of a macro that the mark is in, which may refuse it or read it as text.
    pub(crate) call: Option<Span>,
    pub(crate) span: Span,
    pub(crate) shape: Shape,
}

pub(crate) enum Shape {
    /// A call in front of some code.
    Entry {
        spot: InsertionPoint,
        /// The code's own `#[cfg]` attributes, which the call must share.
        attributes: String,
        /// Expressions that run exactly when the code does. A switch on one makes the call needless.
        leads: Vec<Span>,
    },
    /// An `else` for the `if` whose block is the span.
    Else,
    /// For the `while let` whose condition and body are the span: a call as the pattern fails.
    LoopExit,
    /// A call at each condition of the decision that is the span, with two cells for each.
    Conditions(Vec<Leaf>, WayRecord),
    /// A call before the expression that is the span. It records the cell, or else looks at this variable.
    Before { looked_at: Option<Span>, is_coerced: bool },
    /// A call after the value that is the span has been computed.
    After,
    /// A look at the value that `?` or `unwrap` gets, with three cells.
    Look,
    /// A guard beside the assertion that is the span, with two cells.
    Assertion,
    /// The same, for the expression that is the span.
    Guarded,
    /// There is no place for a call.
    Impossible,
}

pub(crate) struct Leaf {
    pub(crate) span: Span,
    pub(crate) is_let: bool,
    /// What the condition adds to the number of the way, if it is true.
    pub(crate) weight: u32,
}

/// Where the way taken through a decision is recorded. The ways' cells follow the conditions'.
#[derive(Clone, Copy)]
pub(crate) enum WayRecord {
    Nowhere,
    InTheDecision,
    /// A `let` must stay directly under its `if` or `while`, so these record in the branches.
    AroundIf {
        whole: Span,
        then: InsertionPoint,
        block: Span,
        otherwise: Option<Span>,
    },
    AroundWhile {
        then: InsertionPoint,
        block: Span,
    },
}

impl Points {
    /// Keeps the points that the run wants, with the marks that those need, and gives them as the
    /// map has them.
    pub(super) fn narrow(&mut self, source: &Source, sources: &dyn Sources) -> Vec<Routine> {
        let is_wanted = wanted(&source.path, &source.text, sources);
        self.found.retain_mut(|found| found.narrow(&is_wanted));
        let needed: BTreeSet<_> = self.found.iter().flat_map(FunctionPoints::cells).collect();
        self.marks.retain(|mark| needed.contains(&mark.cell));
        self.found.iter().map(|it| it.routine(&source.path, |at| source.position(at))).collect()
    }

    pub(super) fn numbers_in(&self, call: Span) -> impl Iterator<Item = u32> {
        self.marks.iter().filter(move |it| it.call == Some(call)).map(|it| self.number(it))
    }

    /// The number of a mark's first cell, which also names the mark in a layout.
    pub(super) fn number(&self, mark: &Mark) -> u32 {
        self.first + mark.cell.0
    }
}
