//! The mutants that act before any test runs, and so cannot be switched on in a warm VM.

use std::collections::{BTreeSet, HashMap, HashSet};

use mutare_schema::Ordinal;

#[derive(Default)]
pub(super) struct EarlyMutants {
    /// The mutants that must be on while the project starts.
    pub(super) reached: BTreeSet<Ordinal>,
    /// For each test file that can be compiled again: its size, and what compiling it reaches.
    pub(super) files: HashMap<String, (u64, BTreeSet<Ordinal>)>,
}

impl EarlyMutants {
    pub(super) fn is_reached_compiling(&self, mutant: Ordinal) -> bool {
        self.files.values().any(|(_, reached)| reached.contains(&mutant))
    }

    /// The file's size, if compiling it reaches the mutant.
    pub(super) fn size_if_reached(&self, file: Option<&str>, mutant: Ordinal) -> Option<u64> {
        let (bytes, reached) = self.files.get(file?)?;
        reached.contains(&mutant).then_some(*bytes)
    }

    pub(super) fn is_reached_in(&self, files: &HashSet<String>, mutant: Ordinal) -> bool {
        files.iter().any(|file| self.size_if_reached(Some(file), mutant).is_some())
    }
}
