//! Mutants as plain edits.
//!
//! [`build_edit`] is the engine, and each language gives it a [`Backend`]. One back end is here: a
//! project's own [`Commands`], which [`CommandSuite`] runs as a suite of one test.

mod baseline_errors;
mod behaviour;
mod clock;
mod commands;
mod engine;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod job;
mod readers;
mod run;
mod suite;

pub use commands::{Commands, SHARED_CACHE};
pub use engine::{
    Backend, BuildResult, Edit, FailedBuild, Failure, LaterLines, build_edit, build_limits,
};
pub use readers::Reader;
pub use suite::CommandSuite;
