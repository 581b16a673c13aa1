//! Which test to try first. The order changes how long an attempt takes, never its verdict.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use mutare_schema::{Mutant, ProbedTest, RelPath, TestIndex};

/// How each test has done against mutants that were killed in the end.
#[derive(Default)]
pub(crate) struct Ranking<'a>(Mutex<HashMap<Neighbourhood<'a>, HashMap<TestIndex, Record>>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Neighbourhood<'a> {
    Everywhere,
    Item(&'a RelPath, &'a str),
    Line(&'a RelPath, u32),
}

#[derive(Clone, Copy, Default)]
struct Record {
    kills: u32,
    tries: u32,
}

const UNTRIED_CHANCE: f64 = 0.25;

impl<'a> Ranking<'a> {
    /// The least time for each chance of a kill comes first.
    pub(crate) fn order(
        &self,
        mutant: &'a Mutant,
        tests: &[TestIndex],
        probed: &[ProbedTest],
    ) -> Vec<TestIndex> {
        let records = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let widest_first = neighbourhoods(mutant).map(|place| records.get(&place));
        let price = |test: &TestIndex| {
            // What is known of a wider neighbourhood weighs as one try in a narrower one.
            let chance = widest_first
                .iter()
                .flatten()
                .filter_map(|tests| tests.get(test))
                .fold(UNTRIED_CHANCE, |prior, record| {
                    (f64::from(record.kills) + prior) / (f64::from(record.tries) + 1.0)
                });
            (probed[test.index()].micros as f64 / chance) as u64
        };
        let mut ordered = tests.to_vec();
        ordered.sort_by_cached_key(price);
        ordered
    }

    /// The last of `tried` killed the mutant.
    pub(crate) fn learn(&self, mutant: &'a Mutant, tried: &[TestIndex]) {
        let mut records = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for place in neighbourhoods(mutant) {
            let tests = records.entry(place).or_default();
            for test in tried {
                let record = tests.entry(*test).or_default();
                record.tries += 1;
                record.kills += u32::from(tried.last() == Some(test));
            }
        }
    }
}

fn neighbourhoods(mutant: &Mutant) -> [Neighbourhood<'_>; 3] {
    [
        Neighbourhood::Everywhere,
        Neighbourhood::Item(&mutant.file, &mutant.item),
        Neighbourhood::Line(&mutant.file, mutant.line),
    ]
}
