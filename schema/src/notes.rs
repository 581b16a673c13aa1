//! What is useful to know about attempts, but differs from run to run.

use std::collections::BTreeSet;
use std::num::NonZero;

use serde::{Deserialize, Serialize};

use crate::{AttemptId, Document, Feature, FieldError, Kind, Ordinal, RunId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    pub run: RunId,
    pub host: String,
    /// Why mutants were tested although there was an earlier run.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub again: BTreeSet<(String, Vec<Ordinal>)>,
    /// The mutants whose verdicts were taken from an earlier run.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub reused: BTreeSet<Ordinal>,
    pub attempts: Vec<Note>,
}

impl Notes {
    pub fn new(run: RunId, host: String, attempts: Vec<Note>) -> Self {
        Self { run, host, again: BTreeSet::new(), reused: BTreeSet::new(), attempts }
    }
}

impl Document for Notes {
    const KIND: Kind = Kind::Notes;

    fn requires(&self) -> Vec<Feature> {
        let alike = Feature::Alike.when(self.attempts.iter().any(|note| note.alike.is_some()));
        [alike, Feature::Reuse.when(!self.again.is_empty() || !self.reused.is_empty())].concat()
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
