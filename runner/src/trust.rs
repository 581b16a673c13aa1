//! What a worker has seen of each test, and so how far it trusts it.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use mutare_schema::{Concurrency, Ordinal, ProbedTest};
use parking_lot::Mutex;

/// The probe's runs of a test that does not vary.
const PROBED_PASSES: u32 = 3;
/// For a test that fails one run in five, a failure is as unlikely as this many passes in a row.
const PASSES_A_FAILURE: u32 = 7;
/// A test that fails one run in five passes this many in a row about once in 50,000 tries.
const CONVINCING_PASSES: u32 = 48;

/// A test's level only ever falls. What a test showed at a better level is measured again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrustLevel {
    Steady,
    /// Some mutant fails the test only at times.
    Doubted,
    Varies,
}

pub(crate) struct Trust {
    is_alone: AtomicBool,
    varies: AtomicBool,
    has_misbehaved: AtomicBool,
    erratic_mutants: Mutex<BTreeSet<Ordinal>>,
    passes: AtomicU32,
    /// Whether the test does here what it did for the planner, or else how it differs. `None` until
    /// that is tried.
    pub(crate) matches_the_probe: Mutex<Option<Result<(), String>>>,
    /// Whether the test was run many times with no mutant on, after it did not behave.
    pub(crate) is_investigated: AtomicBool,
}

impl Trust {
    pub(crate) fn of(test: &ProbedTest, matches_the_probe: bool) -> Self {
        Self {
            is_alone: AtomicBool::new(test.concurrency == Concurrency::Alone),
            varies: AtomicBool::new(test.varies),
            has_misbehaved: AtomicBool::new(false),
            erratic_mutants: Mutex::default(),
            passes: AtomicU32::new(PROBED_PASSES),
            matches_the_probe: Mutex::new(
                (matches_the_probe || test.trace.is_none()).then_some(Ok(())),
            ),
            is_investigated: AtomicBool::new(false),
        }
    }

    pub(crate) fn concurrency(&self) -> Concurrency {
        if self.is_alone.load(Relaxed) { Concurrency::Alone } else { Concurrency::Any }
    }

    pub(crate) fn keep_alone(&self) {
        self.is_alone.store(true, Relaxed);
    }

    pub(crate) fn varies(&self) -> bool {
        self.varies.load(Relaxed)
    }

    pub(crate) fn level(&self) -> TrustLevel {
        match self.erratic_mutants.lock().len() {
            _ if self.varies() => TrustLevel::Varies,
            0 => TrustLevel::Steady,
            _ => TrustLevel::Doubted,
        }
    }

    pub(crate) fn note_that_it_varies(&self) {
        self.varies.store(true, Relaxed);
    }

    pub(crate) fn has_misbehaved(&self) -> bool {
        self.has_misbehaved.load(Relaxed) || self.varies()
    }

    pub(crate) fn note_that_it_misbehaved(&self) {
        self.has_misbehaved.store(true, Relaxed);
        self.keep_alone();
    }

    /// One mutant may have brought in a race. With a second, the test itself is taken to vary.
    pub(crate) fn note_an_erratic_mutant(&self, mutant: Ordinal) {
        let mut erratic = self.erratic_mutants.lock();
        if erratic.insert(mutant) && erratic.len() > 1 {
            self.note_that_it_varies();
        }
    }

    pub(crate) fn note_a_pass(&self) {
        self.passes.fetch_add(1, Relaxed);
    }

    /// How many failures in a row, given the test's passes so far, rule out that it is flaky. So a
    /// test's first kills take more runs than its later ones.
    pub(crate) fn convincing_failures(&self) -> u32 {
        CONVINCING_PASSES
            .saturating_sub(self.passes.load(Relaxed))
            .div_ceil(PASSES_A_FAILURE)
            .max(2)
    }
}
