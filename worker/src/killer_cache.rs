//! What one run's ranking passes on to the next in the same sandbox.

use std::collections::HashMap;

use camino::Utf8PathBuf;
use mutare_checkout::Checkout;
use mutare_language::Shortcut;
use mutare_runner::Ranking;
use mutare_schema::{Map, Plan, ProbedTest, TestIndex};

use crate::killer_file::KillerFile;

pub(crate) struct KillerCache<'a> {
    path: Utf8PathBuf,
    past: KillerFile,
    map: &'a Map,
    tests: &'a [ProbedTest],
}

impl<'a> KillerCache<'a> {
    pub(crate) fn of(checkout: &'a Checkout, plan: &'a Plan) -> Option<Self> {
        if !checkout.context.shortcuts.has(Shortcut::PastKillers) {
            return None;
        }
        let path = checkout.sandbox.state_dir("cache").ok()?.join("killers.rkyv");
        let (map, tests) = (&checkout.manifest.map, &plan.tests[..]);
        Some(Self { past: KillerFile::read(&path), path, map, tests })
    }

    /// Old kills also say what to try for the new mutants beside them.
    pub(crate) fn load_into(&self, ranking: &Ranking<'a>) {
        let names = self.tests.iter().map(|test| test.name.as_str());
        let by_name: HashMap<_, _> = names.zip((0..).map(TestIndex)).collect();
        for mutant in &self.map.mutants {
            if let Some(&test) = self.past.of(mutant.id).and_then(|name| by_name.get(name)) {
                ranking.learn(mutant, &[test]);
            }
        }
    }

    pub(crate) fn save(&self, ranking: &Ranking) {
        let killers = ranking.killers();
        let named = killers.iter().map(|(id, test)| (*id, self.tests[test.index()].name.as_str()));
        if let Err(error) = self.past.write_with(named, &self.path) {
            tracing::warn!("cannot write {}, so the next run may be slower: {error}", self.path);
        }
    }
}
