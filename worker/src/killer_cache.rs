//! What one run's ranking passes on to the next in the same sandbox.

use camino::Utf8PathBuf;
use mutare_coordinator::Checkout;
use mutare_languages::Shortcut;
use mutare_schema::{Map, Plan, ProbedTest};

use crate::killers::Killers;
use crate::ranking::Ranking;

pub(crate) struct KillerCache<'a> {
    path: Utf8PathBuf,
    past: Killers,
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
        Some(Self { past: Killers::read(&path), path, map, tests })
    }

    pub(crate) fn load_into(&self, ranking: &Ranking<'a>) {
        ranking.recall(&self.past, self.map, self.tests);
    }

    pub(crate) fn keep(&self, ranking: &Ranking) {
        let killers = ranking.killers();
        let named = killers.iter().map(|(id, test)| (*id, self.tests[test.index()].name.as_str()));
        if let Err(error) = self.past.write_with(named, &self.path) {
            tracing::warn!("cannot write {}, so the next run may be slower: {error}", self.path);
        }
    }
}
