//! Finding every edit of a project, and where its switch can go.

mod attribute;
mod call_points;
mod catalog;
mod code;
mod constants;
mod declarations;
mod definitions;
mod edit;
mod forms;
mod logging;
mod point_finder;
mod points;
mod queries;
mod templates;
mod walk;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub(super) use attribute::Attribute;
pub(super) use catalog::Catalog;
pub(super) use edit::{Edit, SwitchPlacement, Width, replaced};
use mutare_language::span::Span;
use mutare_schema::RelPath;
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
    pub(super) definitions: Vec<Definition>,
    /// The attributes whose mutants are switched where they are read.
    pub(super) attributes: Vec<Attribute>,
    /// The text of each `~H`.
    pub(super) templates: Vec<Span>,
}

/// A function's clause, or a macro's call whose block is code, as a route's is.
pub(super) struct Definition {
    /// `def` or the like, or the macro's name.
    pub(super) definer: String,
    pub(super) name: String,
    pub(super) span: Span,
    /// Its defaults, and the statements of each section and arm. None if it has `unquote` fragments.
    pub(super) bodies: Vec<Span>,
    /// Whether the source shows that a macro is given its code.
    pub(super) is_in_a_macro: bool,
}
