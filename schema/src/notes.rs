//! What is useful to know about attempts, but differs from run to run.

use std::num::NonZero;

use serde::{Deserialize, Serialize};

use crate::{AttemptId, Document, Feature, FieldError, Kind, RunId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    pub run: RunId,
    pub host: String,
    pub attempts: Vec<Note>,
}

impl Document for Notes {
    const KIND: Kind = Kind::Notes;

    fn requires(&self) -> Vec<Feature> {
        Feature::Alike.when(self.attempts.iter().any(|note| note.alike.is_some()))
    }

    /// No verdict depends on notes, so any that decode will do.
    fn validate(&self) -> Result<(), FieldError> {
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub kill: Option<Kill>,
    /// The tests that reach the mutant with no input that separates it from the original.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alike: Option<NonZero<u32>>,
    /// Why the attempt is unmeasured.
    pub doubt: Option<String>,
    /// Tests whose failure did not repeat, or that failed with the mutant off.
    pub flaky: Vec<String>,
    /// The first few of the tests that ran.
    pub tests: Vec<String>,
    pub micros: u64,
    pub attempt: AttemptId,
    pub test_count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kill {
    pub test: String,
    pub cause: Cause,
    /// The end of what the test printed.
    pub output: String,
}

/// How a test did not pass. Displays as the words that follow the test's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    Failed,
    Crashed,
    #[strum(to_string = "overran its step budget")]
    Steps,
    #[strum(to_string = "overran its memory budget")]
    Memory,
    #[strum(to_string = "overran its time budget")]
    Time,
}
