//! One small interface, and the languages that implement it.

mod elixir;
mod error;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod language;
mod lock;
mod naming;
mod plain;
mod points;
mod rust;
mod shortcut;
mod skips;
mod span;
mod suite;
mod text;
mod tool;

pub use error::LanguageError;
pub use language::{
    Engine, Isolation, Language, Metamutant, Program, Project, Sources, Whereabouts, Workshop,
};
pub use naming::{Candidate, Fate};
pub use shortcut::{Shortcut, Shortcuts};
pub use skips::{SkipError, SkipRequest};
pub use suite::{Allowance, Group, Outcome, Runner, Status, Suite, Switch};
pub use text::TextSettings;

/// The language that [`TextSettings`] choose. No file marks its projects.
pub const TEXT: &dyn Language = &text::Text;

/// Every other language, in the order in which a project is offered to them.
pub const LANGUAGES: &[&dyn Language] = &[&rust::Rust, &elixir::Elixir];
