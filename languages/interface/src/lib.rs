//! What mutare needs of a language, and what all languages share.

mod allowance;
mod bisect;
mod bundle;
pub mod environment;
mod error;
mod hint;
mod inputs;
mod language;
pub mod naming;
pub mod parts;
pub mod points;
#[cfg(feature = "samples")]
pub mod samples;
mod shortcut;
pub mod skips;
mod sources;
pub mod span;
mod suite;
mod test_list;
pub mod tool;

pub use allowance::{Allowance, conditions, fixed_date, without_its_line};
pub use bisect::first_culprit;
pub use bundle::{Bundles, Packed, Unpacked};
pub use error::LanguageError;
pub use hint::writable_hint;
pub use inputs::Inputs;
pub use language::{
    Build, BuildContext, BuildOutput, ChosenBy, Engine, Isolation, Language, LayoutChoice, Opened,
    Program, Project, ProjectPaths, TEST_ARGUMENTS, Workers, as_typed,
};
pub use shortcut::{Shortcut, Shortcuts};
pub use skips::{SkipError, SkipRequest};
pub use sources::{Candidate, FilterResult, Sources};
pub use suite::{Outcome, Runner, Setup, Status, Suite, Switch};
pub use test_list::{SharedHits, TestGroup, TestList, TestScope, Trace, add_shared_hits};
