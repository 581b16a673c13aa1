//! Which test to try first. The order changes how long an attempt takes, never its verdict.

use std::collections::{HashMap, HashSet};

use mutare_schema::{Map, Mutant, MutantId, Plan, ProbedTest, RelPath, Route, TestIndex};
use parking_lot::{Mutex, MutexGuard, RwLock};

/// How each test has done against mutants that were killed in the end.
#[derive(Default)]
pub struct Ranking<'a> {
    records: RwLock<HashMap<Neighbourhood<'a>, HashMap<TestIndex, Record>>>,
    /// The last test to kill each mutant, in this run or an earlier one.
    killers: Mutex<HashMap<MutantId, TestIndex>>,
    /// The tests that reach any switch in a file. All tests run for a plain edit, and these first.
    reaching: HashMap<&'a RelPath, HashSet<TestIndex>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Neighbourhood<'a> {
    Everywhere,
    File(&'a RelPath),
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
    /// Starts from the killers that a plan's scouting found.
    pub fn of(map: &'a Map, plan: &Plan) -> Self {
        let sets = map.ordinals().filter_map(|it| match plan.routes[it.index()] {
            Route::Tests(set) if !plan.needs_a_build(it) => Some((&map[it].file, set.index())),
            _ => None,
        });
        let mut ranking = Self::default();
        for (file, set) in sets.collect::<HashSet<_>>() {
            ranking.reaching.entry(file).or_default().extend(&plan.reach[set]);
        }
        plan.leads.iter().for_each(|lead| ranking.learn(&map[lead.mutant], lead.killer.as_slice()));
        ranking
    }

    pub fn killers(&self) -> MutexGuard<'_, HashMap<MutantId, TestIndex>> {
        self.killers.lock()
    }

    /// The mutant's last killer comes first, and then the least time for each confirmed kill.
    pub fn order(
        &self,
        mutant: &'a Mutant,
        tests: &[TestIndex],
        probed: &[ProbedTest],
        confirming_runs: impl Fn(TestIndex) -> u32,
    ) -> Vec<TestIndex> {
        let killer = self.killers().get(&mutant.id).copied();
        let (records, reaching) = (self.records.read(), self.reaching.get(&mutant.file));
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
            let runs = 1.0 / chance + f64::from(confirming_runs(*test));
            let is_remote = reaching.is_some_and(|it| !it.contains(test));
            (Some(*test) != killer, is_remote, (probed[test.index()].micros as f64 * runs) as u64)
        };
        let mut ordered = tests.to_vec();
        ordered.sort_by_cached_key(price);
        ordered
    }

    /// The last of `tried` killed the mutant.
    pub fn learn(&self, mutant: &'a Mutant, tried: &[TestIndex]) {
        self.killers().extend(tried.last().map(|&test| (mutant.id, test)));
        let mut records = self.records.write();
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

fn neighbourhoods(mutant: &Mutant) -> [Neighbourhood<'_>; 4] {
    [
        Neighbourhood::Everywhere,
        Neighbourhood::File(&mutant.file),
        Neighbourhood::Item(&mutant.file, &mutant.item),
        Neighbourhood::Line(&mutant.file, mutant.line),
    ]
}
