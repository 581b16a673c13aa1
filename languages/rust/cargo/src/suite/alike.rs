//! For each probed test, the mutants that compute the original's values wherever it reaches them.

use std::collections::HashMap;

use mutare_rust_harness::{Separations, Wiring};
use mutare_schema::Ordinal;
use parking_lot::Mutex;

pub(super) struct Alike {
    separations: Separations,
    by_test: Mutex<HashMap<String, Vec<Ordinal>>>,
}

impl Alike {
    pub(super) fn new(separations: Separations) -> Self {
        Self { separations, by_test: Mutex::default() }
    }

    /// They are the last of a record, and count backwards.
    pub(super) fn cells(&self) -> usize {
        self.separations.cells
    }

    pub(super) fn note(&self, test: &str, hits: Option<&[u8]>, wiring: &[Option<Wiring>]) {
        let is_alike = |(mutant, cells): &&(Ordinal, Vec<u32>)| {
            hits.zip(wiring[mutant.index()]).is_some_and(|(hits, wiring)| {
                hits[wiring.point as usize] != 0
                    && cells.iter().all(|&cell| hits[hits.len() - 1 - cell as usize] == 0)
            })
        };
        let alike = self.separations.of_mutants.iter().filter(is_alike).map(|(mutant, _)| *mutant);
        let alike = alike.collect();
        self.by_test.lock().insert(test.to_owned(), alike);
    }

    pub(super) fn in_test(&self, test: &str) -> Vec<Ordinal> {
        self.by_test.lock().get(test).cloned().unwrap_or_default()
    }
}
