//! The mutants that act before any test runs, and so cannot be switched on in a warm VM.

use std::collections::{BTreeSet, HashMap};

use mutare_schema::Ordinal;

#[derive(Default)]
pub(super) struct EarlyMutants {
    /// The mutants that need a VM of their own.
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

    /// From now on, what compiling the file reaches counts as reached at the start.
    pub(super) fn distrust(&mut self, file: &str) {
        if let Some((_, reached)) = self.files.remove(file) {
            tracing::info!(
                "{file} cannot be compiled twice in one VM, so its mutants get their own"
            );
            self.reached.extend(reached);
        }
    }
}
