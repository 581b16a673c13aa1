//! Finding every edit of a project, and where its switch can go.

mod catalog;
mod code;
mod definitions;
mod forms;
mod point_finder;
mod points;
mod walk;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub(super) use catalog::Catalog;
use mutare_language::naming::PlainEdit;
use mutare_language::span::Span;
use mutare_schema::{Reason, RelPath};
pub(super) use points::{Mark, Points, Shape};

use super::syntax::Source;

pub(super) const DEFINERS: [&str; 4] = ["def", "defp", "defmacro", "defmacrop"];

/// How the metamutant names a mutant or a cell: a number for the path of its file, plus its
/// position there. No other file changes a key, so Mix need not compile this one again.
pub(super) type Key = u64;

fn path_hash(path: &RelPath) -> Key {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(path) >> 40
}

/// One source file and what was found in it.
pub(super) struct File {
    pub(super) source: Source,
    /// The position of its app in the project.
    pub(super) app: usize,
    pub(super) edits: Vec<Edit>,
    pub(super) points: Points,
    /// The calls and operators that were taken to be functions or Kernel's own, by name.
    pub(super) trusted: Vec<(String, Span)>,
}

pub(super) struct Edit {
    pub(super) operator: &'static str,
    pub(super) item: String,
    pub(super) span: Span,
    pub(super) replacement: String,
    /// `None` in code that the compiler evaluates.
    pub(super) narrow: Option<SwitchPlacement>,
    /// The fallback, for when the narrow switch does not compile or is in a macro's way.
    pub(super) wide: Option<SwitchPlacement>,
    /// The definition around the edit, if compiling the module may never come to it.
    pub(super) conditional: Option<Span>,
}

/// The code that a switch is around. Its mutants are edited copies of all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SwitchPlacement {
    /// An expression that binds no variable which later code can see.
    Expression(Span),
    /// The last statements of a block, whose variables no later code can see.
    Tail(Span),
    Clause(Span),
}

impl SwitchPlacement {
    pub(super) fn span(self) -> Span {
        let (Self::Expression(span) | Self::Tail(span) | Self::Clause(span)) = self;
        span
    }
}

impl PlainEdit for Edit {
    fn place(&self) -> (&str, &str, Span) {
        (self.operator, &self.item, self.span)
    }

    fn exclude(&mut self, _: Reason) {
        (self.narrow, self.wide) = (None, None);
    }

    fn replacement(&self, _: &str) -> String {
        self.replacement.clone()
    }
}

impl Edit {
    /// The part `within` of the file, edited.
    pub(super) fn apply(&self, file: &str, within: Span) -> String {
        [&file[within.start..self.span.start], &self.replacement, &file[self.span.end..within.end]]
            .concat()
    }
}
