//! One small interface, and the languages that implement it.

mod elixir;
mod error;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod hint;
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
pub use hint::writable_hint;
pub use language::{
    BuildContext, Engine, Isolation, Language, Metamutant, Program, Project, ProjectPaths, Sources,
    TEST_ARGUMENTS,
};
pub use naming::{Candidate, FilterResult};
pub use shortcut::{Shortcut, Shortcuts};
pub use skips::{SkipError, SkipRequest};
pub use suite::{
    Allowance, Outcome, Runner, Status, Suite, Switch, TestGroup, conditions, fixed_date,
};
pub use text::TextSettings;

/// The languages whose projects a file marks, in the order in which a project is offered to them.
pub const LANGUAGES: &[&dyn Language] = &[&rust::Rust, &elixir::Elixir];

/// The language that the options ask for, whatever the project holds.
pub fn chosen_by(options: &mutare_schema::BuildOptions) -> Option<&'static dyn Language> {
    TextSettings::are_in(options).then_some(&text::Text)
}
