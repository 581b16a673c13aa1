//! How to measure a manifest fast.

use std::collections::BTreeSet;
use std::mem;

use serde::{Deserialize, Serialize};

use crate::coverage::check_sightings;
use crate::{
    Digest, Document, Feature, FieldError, Kind, Map, Ordinal, PlanId, RunId, Shard, Sighting,
    Verdict,
};

/// The outcome of one build and probe, and a split of the work. One run can have several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub run: RunId,
    /// Sorted. How many tests reach a mutant but are left out of its route, because it computes the
    /// original's values wherever they evaluate it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alike: Vec<(Ordinal, u32)>,
    /// For a plan with a bundle: the microseconds that building took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<u64>,
    /// What scouting showed, in the order of the mutants.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leads: Vec<ScoutResult>,
    /// The distinct sets of tests that reach a mutant, each sorted.
    pub reach: Vec<Vec<TestIndex>>,
    pub tests: Vec<ProbedTest>,
    pub layout: Layout,
    /// What the probe saw of each point of the map, in its order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<Sighting>,
    /// One for each mutant of the map, in its order.
    pub routes: Vec<Route>,
    /// Each is sorted, and each mutant is in exactly one.
    pub shards: Vec<Vec<Ordinal>>,
    /// For each mutant that a steady test was seen to reach, in the order of the mutants.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nearest: Vec<NearestTests>,
}

impl Plan {
    /// Whether the mutant has tests to run, and is a plain edit that must be built first.
    pub fn needs_a_build(&self, mutant: Ordinal) -> bool {
        !self.is_settled(mutant) && self.layout.absent.contains(&mutant)
    }

    pub fn is_settled(&self, mutant: Ordinal) -> bool {
        matches!(self.routes[mutant.index()], Route::Settled(_))
    }

    pub fn id(&self) -> PlanId {
        PlanId::of(self)
    }

    pub fn alike_tests(&self, mutant: Ordinal) -> u32 {
        let found = self.alike.binary_search_by_key(&mutant, |(mutant, _)| *mutant);
        found.map_or(0, |position| self.alike[position].1)
    }

    /// The plan of a run that its workers follow: the last of those with the most shards. All must
    /// choose the same one, or their claims would not meet.
    pub fn to_follow(plans: Vec<Self>) -> Option<Self> {
        plans.into_iter().max_by_key(|plan| plan.shards.len())
    }

    /// Whether a decoded plan is for this run and map. After this, no index is out of range.
    pub fn check_for(&self, run: RunId, map: &Map) -> Result<(), FieldError> {
        FieldError::unless(self.run == run, "run", "names another run")?;
        let one_each = self.routes.len() == map.mutants.len();
        FieldError::unless(one_each, "routes", "does not have one entry for each mutant")?;
        check_sightings(map.points.iter(), &self.points)
    }

    fn shards_partition_the_map(&self) -> bool {
        let mut placed = vec![false; self.routes.len()];
        let once = |attempt: &Ordinal| {
            placed.get_mut(attempt.index()).is_some_and(|placed| !mem::replace(placed, true))
        };
        self.shards.iter().flatten().all(once) && !placed.contains(&false)
    }
}

impl Document for Plan {
    const KIND: Kind = Kind::Plan;

    fn requires(&self) -> Vec<Feature> {
        let settled = |route: &Route| if let Route::Settled(it) = *route { Some(it) } else { None };
        let policy = Verdict::features(self.routes.iter().filter_map(settled));
        let coverage =
            Feature::Coverage.when(!self.points.is_empty() || !self.layout.unprobed.is_empty());
        let alike = Feature::Alike.when(!self.alike.is_empty());
        let traces = Feature::Traces.when(self.tests.iter().any(ProbedTest::is_extended));
        [
            alike,
            Feature::Bundle.when(self.build.is_some()),
            coverage,
            Feature::Leads.when(!self.leads.is_empty()),
            Feature::Nearest.when(!self.nearest.is_empty()),
            policy,
            traces,
        ]
        .concat()
    }

    fn validate(&self) -> Result<(), FieldError> {
        let known = self.reach.iter().flatten().all(|test| test.index() < self.tests.len());
        FieldError::unless(known, "reach", "names a test outside `tests`")?;
        let known = self.routes.iter().all(|route| match route {
            Route::Settled(_) => true,
            Route::Tests(reach) | Route::KillOnly(reach) => reach.index() < self.reach.len(),
        });
        FieldError::unless(known, "routes", "names a set outside `reach`")?;
        let sorted = self.alike.is_sorted_by(|one, other| one.0 < other.0);
        FieldError::unless(sorted, "alike", "is out of order")?;
        let is_known = |mutant: Ordinal, tests: &mut dyn Iterator<Item = &TestIndex>| {
            mutant.index() < self.routes.len()
                && tests.max().is_none_or(|last| last.index() < self.tests.len())
        };
        let known = self
            .leads
            .iter()
            .all(|it| is_known(it.mutant, &mut it.killer.iter().chain(&it.passed)));
        let problem = "names a mutant outside the map or a test outside `tests`";
        FieldError::unless(known, "leads", problem)?;
        let sorted = self.nearest.is_sorted_by(|one, other| one.mutant < other.mutant);
        FieldError::unless(sorted, "nearest", "is out of order")?;
        let known = self.nearest.iter().all(|it| is_known(it.mutant, &mut it.tests.iter()));
        FieldError::unless(known, "nearest", problem)?;
        let mut laid_out = self.layout.wide.iter().chain(&self.layout.absent);
        let known = laid_out.all(|mutant| mutant.index() < self.routes.len());
        FieldError::unless(known, "layout", "names a mutant outside the map")?;
        Shard::new(1, self.shards.len() as u32)
            .map_err(|error| FieldError::new("shards", format!("is refused: {error}")))?;
        let sorted = self.shards.iter().all(|shard| shard.is_sorted());
        FieldError::unless(sorted, "shards", "holds a shard that is out of order")?;
        let partition = self.shards_partition_the_map();
        FieldError::unless(partition, "shards", "does not hold each mutant exactly once")
    }
}

/// What the probe saw of one mutant. It explains a verdict, and decides none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NearestTests {
    /// Whether it computed the original's values in every test that reaches it.
    pub alike: bool,
    /// A few of those tests: the ones that reach the least else.
    pub tests: Vec<TestIndex>,
    pub mutant: Ordinal,
}

/// What a language needs to build the same metamutant again at the first try.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// Mutants that sit behind the language's costlier, more general kind of switch.
    pub wide: BTreeSet<Ordinal>,
    /// Mutants that the metamutant does not hold.
    pub absent: BTreeSet<Ordinal>,
    /// Whether doctests are compiled together, although the project's tool would not do that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merged: bool,
    /// Instrumentation for points that does not compile, as the language numbers it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unprobed: BTreeSet<u32>,
    /// Whether the source is built just as it is, because a test notices any instrumentation.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untouched: bool,
}

/// What scouting, a short first attempt by the planner, showed of a mutant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScoutResult {
    /// A test that failed once with the mutant on.
    pub killer: Option<TestIndex>,
    /// How long the rest of the attempt is expected to take.
    pub micros: u64,
    pub mutant: Ordinal,
    /// Tests that passed with the mutant on, and need not run again.
    pub passed: Vec<TestIndex>,
}

/// A position in [`Plan::tests`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestIndex(pub u32);

impl TestIndex {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in [`Plan::reach`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReachIndex(pub u32);

impl ReachIndex {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One test, as it ran with no mutant on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProbedTest {
    pub name: String,
    #[serde(default, skip_serializing_if = "Fixed::is_all")]
    pub fixed: Fixed,
    pub steps: u64,
    /// A digest of what the test did, which it must repeat on a worker's machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Digest>,
    pub micros: u64,
    /// Whether the result or the trace differed between runs. Such a test decides nothing alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub varies: bool,
    #[serde(rename = "company")]
    pub concurrency: Concurrency,
    /// The names of the variables that the test read and found.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub variables: BTreeSet<String>,
}

impl ProbedTest {
    /// Whether any field is set that the first readers of the format do not know.
    fn is_extended(&self) -> bool {
        let Self { name, steps, micros, concurrency, .. } = self.clone();
        *self != Self { name, steps, micros, concurrency, ..Self::default() }
    }
}

/// What mutare makes the same in every run of a test. A test gets the most with which it passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fixed {
    /// Randomness and the date.
    #[default]
    All,
    Randomness,
    Nothing,
}

impl Fixed {
    fn is_all(&self) -> bool {
        *self == Self::All
    }
}

/// Whether a test can run while others do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Concurrency {
    #[default]
    Any,
    Alone,
}

/// How a mutant gets its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// The build or the probe decided.
    Settled(Verdict),
    /// These tests decide.
    Tests(ReachIndex),
    /// The mutant is also reached outside any test, where it cannot be switched on. These tests
    /// can kill it, but their passing proves nothing.
    KillOnly(ReachIndex),
}
