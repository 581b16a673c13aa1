//! What a build and a probe tell of the tests, as plain data.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mutare_schema::{Digest, Ordinal};

use crate::points::PointReader;

#[derive(Default)]
pub struct TestList {
    pub groups: Vec<TestGroup>,
    /// How many tests may run at once, if the user has set a limit.
    pub most_at_once: Option<usize>,
    /// The tests that the project keeps apart from others.
    pub alone: BTreeSet<String>,
    /// The tests that [`crate::Shortcut::MergedDoctests`] has compiled together.
    pub merged: BTreeSet<String>,
    /// Whether a test that reached a mutant in the probe must reach it in every run.
    pub selects_exactly: bool,
    /// The mutants whose reach no probe can see, as they have no switch, and that the build has
    /// not settled.
    pub edits: BTreeSet<Ordinal>,
    /// By test: the `edits` that it cannot notice. It runs for all others.
    pub unrelated: BTreeMap<String, Arc<BTreeSet<Ordinal>>>,
    /// By test: the scopes that it is in, besides [`TestScope::All`].
    pub scopes: BTreeMap<String, Vec<TestScope>>,
    /// What ran before any test did, in a language that starts once for all of them.
    pub start: Option<Trace>,
    pub points: PointReader,
}

/// Tests that can be run in more than one way, such as one by one or all in one process.
#[derive(Clone, Debug)]
pub struct TestGroup {
    /// The test names of each way, best way first.
    pub ways: Vec<Vec<String>>,
}

/// Tests that share the effects of some code, such as a `setup_all` or an application's server.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestScope {
    /// Only a damaged record has this scope: anything may have been reached by anything.
    All,
    App(String),
    File(String),
}

/// The mutants that shared code reached. Each selects every test of its scope.
pub type SharedHits = BTreeMap<TestScope, BTreeSet<Ordinal>>;

pub fn add_shared_hits(hits: &mut SharedHits, more: SharedHits) {
    for (scope, mutants) in more {
        hits.entry(scope).or_default().extend(mutants);
    }
}

/// What one unmutated run did. `None` stands for a record that is damaged, as all are by default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// The same on any like machine.
    pub digest: Option<Digest>,
    pub reached: Option<Vec<Ordinal>>,
    /// The mutants of `reached` that computed the original's values every time. Sorted.
    pub alike: Vec<Ordinal>,
    /// Whether a run that watches tables may find more of those.
    pub holds_tables: bool,
    pub shared: SharedHits,
    /// The coverage cells that were hit, as [`TestList::points`] numbers them.
    pub cells: Option<Vec<u64>>,
}

impl Trace {
    /// The trace of a run that is known to have reached nothing.
    pub fn empty() -> Self {
        Self { reached: Some(Vec::new()), cells: Some(Vec::new()), ..Self::default() }
    }
}

impl TestList {
    /// The mutants that select a test although its own trace may lack them.
    pub fn selecting<'a>(
        &'a self,
        test: &str,
        shared: &'a SharedHits,
    ) -> impl Iterator<Item = Ordinal> + use<'a> {
        let scopes = self.scopes.get(test).into_iter().flatten().chain([&TestScope::All]);
        let unrelated = self.unrelated.get(test);
        let edits =
            self.edits.iter().filter(move |it| !unrelated.is_some_and(|all| all.contains(it)));
        scopes.filter_map(|scope| shared.get(scope)).flatten().chain(edits).copied()
    }
}
