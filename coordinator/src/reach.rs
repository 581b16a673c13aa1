//! The set of tests that reach each mutant. Most mutants share theirs, so each is held once.

use std::collections::HashMap;

use mutare_schema::{Ordinal, ReachIndex, TestIndex};

use crate::probe::Probed;

const NO_TESTS: u32 = 0;

pub(crate) struct ReachSets {
    /// Each is another set with one later test added.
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
    pub(crate) fn of(probed: &[Probed], mutants: usize) -> Self {
        let mut reach = Self {
            sets: vec![Set { smaller: NO_TESTS, added: TestIndex(u32::MAX), larger: NO_TESTS }],
            of_mutants: vec![NO_TESTS; mutants],
            listed: Vec::new(),
            positions: HashMap::new(),
        };
        for (index, Probed { test, reached, .. }) in (0..).map(TestIndex).zip(probed) {
            match reached {
                Some(reached) => reached.iter().for_each(|mutant| reach.add(mutant.index(), index)),
                None => {
                    tracing::warn!(
                        "the probe record of `{}` is damaged, so it runs for every mutant",
                        test.name
                    );
                    (0..mutants).for_each(|mutant| reach.add(mutant, index));
                }
            }
        }
        reach
    }

    fn add(&mut self, mutant: usize, test: TestIndex) {
        let smaller = self.of_mutants[mutant];
        let mut larger = self.sets[smaller as usize].larger;
        if self.sets[larger as usize].added != test {
            larger = self.sets.len() as u32;
            self.sets.push(Set { smaller, added: test, larger: NO_TESTS });
            self.sets[smaller as usize].larger = larger;
        }
        self.of_mutants[mutant] = larger;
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

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn equal_sets_are_one_and_a_test_whose_record_is_in_doubt_is_in_all() {
        let probed = [Some(vec![1, 3]), None, Some(vec![]), Some(vec![1, 2, 3])].map(|reached| {
            let reached = reached.map(|mutants| mutants.into_iter().map(Ordinal).collect());
            Probed { reached, ..Probed::default() }
        });
        let mut reach = ReachSets::of(&probed, 4);
        assert_eq!([0, 1, 2, 3].map(|mutant| reach.position(Ordinal(mutant)).0), [0, 1, 2, 1]);
        let expected = [&[1][..], &[0, 1, 3], &[1, 3]];
        let expected = expected.map(|set| Vec::from_iter(set.iter().copied().map(TestIndex)));
        assert_eq!(reach.into_sets(), expected);
    }
}
