//! The set of tests that reach each mutant. Most mutants share theirs, so each is held once.

use std::collections::HashMap;

use mutare_schema::{Ordinal, ReachIndex, TestIndex};

const NO_TESTS: u32 = 0;

pub(crate) struct ReachSets {
    /// Each set is another one with one later test added.
    sets: Vec<Set>,
    of_mutants: Vec<u32>,
    /// The sets that were asked for, written out.
    listed: Vec<Vec<TestIndex>>,
    positions: HashMap<u32, ReachIndex>,
}

#[derive(Clone, Copy)]
struct Set {
    smaller: u32,
    added: TestIndex,
    /// The last set that was made from this one.
    larger: u32,
}

impl ReachSets {
    pub(crate) fn new(mutants: usize) -> Self {
        Self {
            sets: vec![Set { smaller: NO_TESTS, added: TestIndex(u32::MAX), larger: NO_TESTS }],
            of_mutants: vec![NO_TESTS; mutants],
            listed: Vec::new(),
            positions: HashMap::new(),
        }
    }

    /// Tests must come in order, and each only once for a mutant.
    pub(crate) fn add(&mut self, mutant: Ordinal, test: TestIndex) {
        let smaller = self.of_mutants[mutant.index()];
        let mut larger = self.sets[smaller as usize].larger;
        if self.sets[larger as usize].added != test {
            larger = self.sets.len() as u32;
            self.sets.push(Set { smaller, added: test, larger: NO_TESTS });
            self.sets[smaller as usize].larger = larger;
        }
        self.of_mutants[mutant.index()] = larger;
    }

    pub(crate) fn is_empty(&self, mutant: Ordinal) -> bool {
        self.of_mutants[mutant.index()] == NO_TESTS
    }

    /// Where the mutant's tests are in [`Self::into_sets`].
    pub(crate) fn position(&mut self, mutant: Ordinal) -> ReachIndex {
        *self.positions.entry(self.of_mutants[mutant.index()]).or_insert_with_key(|&whole| {
            let parts =
                std::iter::successors(Some(whole), |&it| Some(self.sets[it as usize].smaller));
            let parts = parts.take_while(|&part| part != NO_TESTS);
            let mut tests: Vec<_> = parts.map(|part| self.sets[part as usize].added).collect();
            tests.reverse();
            tests.shrink_to_fit();
            self.listed.push(tests);
            ReachIndex(self.listed.len() as u32 - 1)
        })
    }

    pub(crate) fn into_sets(self) -> Vec<Vec<TestIndex>> {
        self.listed
    }
}
