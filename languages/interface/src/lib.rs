//! What mutare needs of a language, and what all languages share.

mod bisect;
mod error;
mod hint;
mod language;
pub mod naming;
pub mod points;
#[cfg(feature = "samples")]
pub mod samples;
mod shortcut;
pub mod skips;
pub mod span;
mod suite;
pub mod tool;

pub use bisect::first_culprit;
pub use error::LanguageError;
pub use hint::writable_hint;
pub use language::{
    BuildContext, Engine, Isolation, Language, Metamutant, Program, Project, ProjectPaths, Sources,
    TEST_ARGUMENTS, as_typed,
};
pub use naming::{Candidate, FilterResult};
pub use shortcut::{Shortcut, Shortcuts};
pub use skips::{SkipError, SkipRequest};
pub use suite::{
    Allowance, Outcome, Runner, Status, Suite, Switch, TestGroup, conditions, fixed_date,
};
