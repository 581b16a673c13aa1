//! The tests of one attempt, dealt into processes.
//!
//! Most mutants die in the first few tests, which run one by one. The rest run in growing crowds.
//! A crowd can only clear its tests: one that fails is split, until a test fails on its own.

use std::collections::VecDeque;

use mutare_languages::Status;
use mutare_schema::{Budgets, Cause, Company, ProbedTest, TestIndex};

/// How many tests each round may hold. The last size repeats.
const SIZES: [usize; 5] = [1, 1, 8, 32, 400];

pub(crate) struct Rounds<'a, F> {
    waiting: VecDeque<TestIndex>,
    /// The parts of crowds that failed, next last.
    suspects: Vec<Vec<TestIndex>>,
    dealt: usize,
    probed: &'a [ProbedTest],
    /// A crowd's unmutated steps stay well inside the budget that it shares.
    most_steps: u64,
    company: F,
}

impl<'a, F: Fn(TestIndex) -> Company> Rounds<'a, F> {
    pub(crate) fn new(
        order: Vec<TestIndex>,
        probed: &'a [ProbedTest],
        budgets: &Budgets,
        company: F,
    ) -> Self {
        Self {
            waiting: order.into(),
            suspects: Vec::new(),
            dealt: 0,
            probed,
            most_steps: budgets.min_steps / 2,
            company,
        }
    }

    pub(crate) fn split(&mut self, crowd: Vec<TestIndex>, status: Status) {
        // Each timeout costs seconds, so there is no narrowing one down by halves.
        let size = if status == Status::Failed(Cause::Time) { 1 } else { crowd.len().div_ceil(2) };
        self.suspects.extend(crowd.chunks(size).rev().map(<[_]>::to_vec));
    }

    fn deal(&mut self) -> Option<Vec<TestIndex>> {
        let first = self.waiting.pop_front()?;
        let size = SIZES[self.dealt.min(SIZES.len() - 1)];
        self.dealt += 1;
        let batch_of = |test: TestIndex| {
            self.probed[test.index()].batch.filter(|_| (self.company)(test) == Company::Any)
        };
        let (mut round, mut steps) = (vec![first], self.probed[first.index()].steps);
        if let Some(batch) = batch_of(first) {
            self.waiting.retain(|&test| {
                let with_it = steps.saturating_add(self.probed[test.index()].steps);
                let joins = round.len() < size
                    && with_it <= self.most_steps
                    && batch_of(test) == Some(batch);
                if joins {
                    round.push(test);
                    steps = with_it;
                }
                !joins
            });
        }
        Some(round)
    }
}

impl<F: Fn(TestIndex) -> Company> Iterator for Rounds<'_, F> {
    type Item = Vec<TestIndex>;

    fn next(&mut self) -> Option<Self::Item> {
        self.suspects.pop().or_else(|| self.deal())
    }
}

#[cfg(test)]
mod tests {
    use mutare_schema::BatchId;

    use super::*;

    /// Test 3 must run alone, test 4 is in no batch, and test 5 takes most of the budget.
    fn deal(failing: &[u32], status: Status) -> Vec<Vec<u32>> {
        let test = |index| ProbedTest {
            name: String::new(),
            batch: (index != 4).then_some(BatchId(0)),
            steps: if index == 5 { Budgets::default().min_steps } else { 1 },
            micros: 1,
            company: Company::Any,
        };
        let probed: Vec<_> = (0..9).map(test).collect();
        let company = |test| if test == TestIndex(3) { Company::Alone } else { Company::Any };
        let mut rounds =
            Rounds::new((0..9).map(TestIndex).collect(), &probed, &Budgets::default(), company);
        let mut dealt = Vec::new();
        while let Some(round) = rounds.next() {
            dealt.push(round.iter().map(|test| test.0).collect());
            if round.len() > 1 && round.iter().any(|test| failing.contains(&test.0)) {
                rounds.split(round, status);
            }
        }
        dealt
    }

    #[test]
    fn every_test_is_dealt_once_and_only_those_that_can_share_do() {
        assert_eq!(deal(&[], Status::Passed), [&[0][..], &[1], &[2, 6, 7, 8], &[3], &[4], &[5]]);
    }

    #[test]
    fn a_crowd_that_fails_is_split_until_the_culprit_is_alone() {
        let failed = deal(&[7], Status::Failed(Cause::Failed));
        assert_eq!(failed[3..7], [&[2, 6][..], &[7, 8], &[7], &[8]]);
        assert_eq!(deal(&[7], Status::Failed(Cause::Time))[3..7], [[2], [6], [7], [8]]);
    }
}
