//! Running the tests of a built metamutant.

use std::num::NonZero;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use mutare_sandbox::{Accesses, Conditions, Limits};
use mutare_schema::{Budgets, Cause, Digest, Fixed, Ordinal, ProbedTest, Sighting};

use crate::LanguageError;

pub trait Suite: Sync {
    fn groups(&self) -> &[TestGroup];

    /// A runner with files and processes of its own. No two live runners share a `job`.
    fn runner(&self, job: usize) -> Result<Box<dyn Runner + '_>, LanguageError>;

    /// How many tests may run at once, if the user has set a limit.
    fn most_at_once(&self) -> Option<usize> {
        None
    }

    /// Whether a test wrote to files that all runners share.
    fn is_disturbed(&self) -> bool;

    /// Undoes such writes. No test may be running.
    fn restore(&self) -> Result<(), LanguageError>;

    /// The mutants that were reached by code that belongs to no test, and where a switch has no
    /// effect.
    fn stray_hits(&self) -> Result<Vec<Ordinal>, LanguageError>;

    /// Once every test is probed: the mutants that this one reached, sorted, but only where they
    /// are certain to do just what the original does.
    fn alike(&self, _test: &str) -> Vec<Ordinal> {
        Vec::new()
    }

    /// Once every test is probed: the mutants that select this one besides those it reached
    /// itself, because code that it shares with other tests reached them.
    fn shared_hits(&self, _test: &str) -> Vec<Ordinal> {
        Vec::new()
    }

    /// What the last probes of these tests saw: one for each point of the map, or none at all if
    /// this build records no points.
    fn sightings(&self, _tests: &[&ProbedTest]) -> Vec<Sighting> {
        Vec::new()
    }

    /// Whether a test that a probe selects for a mutant must run the mutant's code each time.
    fn selects_exactly(&self) -> bool {
        false
    }

    /// How much must be done, in any unit, before this test can first run with the mutant on.
    /// Tests that need less are tried first.
    fn setup_cost(&self, _test: &ProbedTest, _mutant: Ordinal) -> u64 {
        0
    }
}

/// Tests that can be run in more than one way, such as one by one or all in one process.
#[derive(Clone, Debug)]
pub struct TestGroup {
    /// The test names of each way, best way first.
    pub ways: Vec<Vec<String>>,
}

pub trait Runner: Send {
    fn run(
        &mut self,
        test: &str,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// No mutant is on, and what the test reaches is recorded.
    Probe,
    Off,
    On(Ordinal),
}

/// What one run of one test may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    pub steps: u64,
    pub time: Duration,
    pub memory_bytes: u64,
    pub conditions: Conditions,
}

impl Allowance {
    /// How long anything may take with no mutant on.
    pub const PATIENCE: Duration = Duration::from_secs(30 * 60);

    pub fn unmutated(budgets: &Budgets) -> Self {
        Self { steps: u64::MAX, time: Self::PATIENCE, ..Self::like(0, Duration::ZERO, budgets) }
    }

    /// An overrun counts only if the same work, with no mutant, takes at most a fifth of its time.
    pub fn is_well_inside(elapsed: Duration, limit: Duration) -> bool {
        elapsed <= limit / 5
    }

    pub fn limits(self) -> Limits {
        Limits { time: Some(self.time), memory_bytes: Some(self.memory_bytes) }
    }

    pub fn for_test(test: &ProbedTest, budgets: &Budgets) -> Self {
        let conditions = conditions(&test.name, test.fixed);
        Self { conditions, ..Self::like(test.steps, Duration::from_micros(test.micros), budgets) }
    }

    /// For something that used this much with no mutant on. Steps are rounded up to a power of two,
    /// so that probes which differ a little agree.
    pub fn like(steps: u64, time: Duration, budgets: &Budgets) -> Self {
        let steps = steps.saturating_mul(budgets.step_factor).checked_next_power_of_two();
        let micros = time.as_micros() as u64;
        let time = Duration::from_micros(micros.saturating_mul(budgets.time_factor));
        Self {
            steps: steps.unwrap_or(u64::MAX).max(budgets.min_steps),
            time: time.max(Duration::from_secs(budgets.min_seconds)),
            memory_bytes: budgets.memory_mib.saturating_mul(1 << 20),
            conditions: Conditions::default(),
        }
    }
}

/// What a test's clock starts at: 2034-06-14 10:20:15 UTC, a Wednesday. To change it changes reports.
pub fn fixed_date() -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(2_033_893_215)
}

/// Each test draws other bytes, so that two which run side by side choose other names and ports.
pub fn conditions(test: &str, fixed: Fixed) -> Conditions {
    let seed = Digest::of_content(test.as_bytes()).as_bytes().first_chunk().copied();
    Conditions {
        seed: seed
            .map(u64::from_le_bytes)
            .and_then(NonZero::new)
            .filter(|_| fixed != Fixed::Nothing),
        date: (fixed == Fixed::All).then(fixed_date),
        ..Conditions::default()
    }
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    pub steps: u64,
    pub elapsed: Duration,
    /// The end of what the test printed.
    pub output: Vec<u8>,
    /// In a probe, each mutant that the test reached, or `None` if the record is in doubt. With a
    /// mutant on, that mutant if its code ran.
    pub reached: Option<Vec<Ordinal>>,
    /// In a probe, a digest of what the test did, which is the same on any like machine.
    pub trace: Option<Digest>,
    pub accesses: Accesses,
}

impl Outcome {
    /// Of a run that took no time, and reached nothing.
    pub fn of(status: Status) -> Self {
        let (steps, elapsed, output, trace, accesses) = Default::default();
        Self { status, steps, elapsed, output, reached: Some(Vec::new()), trace, accesses }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed(Cause),
    /// Something outside the test sent it this signal, so it proves nothing.
    Signalled(i32),
    /// The mutant is a plain edit, and it does not compile.
    Unviable,
    /// The output does not show that tests ran, so it proves nothing.
    Unreadable,
    /// It failed just as it does when the edited file does not parse, so it proves nothing.
    MayNotParse,
    /// It passed, and does not load the mutant's file.
    NotLoaded,
}
