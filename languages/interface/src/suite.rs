//! Running the tests of a built metamutant.

use std::sync::Arc;
use std::time::Duration;

use mutare_sandbox::{Accesses, End};
use mutare_schema::{Cause, Marks, Ordinal, ProbedTest};

use crate::{Allowance, LanguageError, Packed, Trace};

/// What the jobs of one build share.
pub trait Suite: Send + Sync {
    /// A runner with files and processes of its own. Each `job` gets one, for the whole run.
    fn runner(self: Arc<Self>, job: usize) -> Result<Box<dyn Runner>, LanguageError>;

    /// Whether a test wrote to files that all runners share.
    fn is_disturbed(&self) -> bool {
        false
    }

    /// Undoes such writes. No test may be running.
    fn restore(&self) -> Result<(), LanguageError> {
        Ok(())
    }

    /// What has been reached by processes that belong to no test, where no switch works.
    fn strays(&self) -> Trace {
        Trace::empty()
    }

    fn setup(&self, _test: &ProbedTest, _mutant: Ordinal) -> Setup {
        Setup::None
    }

    /// Gathers what a bundle needs. `None` if the language has no bundles.
    fn pack(&self) -> Result<Option<Packed>, LanguageError> {
        Ok(None)
    }
}

/// What must be done before a test can first run with a mutant on. Tests are tried in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setup {
    None,
    /// A test file of this size must be compiled with the mutant on.
    CompileFile {
        bytes: u64,
    },
    /// All the examples in the documentation must be compiled with the mutant in.
    CompileExamples,
    /// This test needs no setup but is slow, so it runs after those that need a compile.
    Deferred,
}

pub trait Runner: Send {
    /// Builds what [`Self::run`] would first have to, and touches no file that runners share. Gives
    /// the test's outcome, if the build settles that.
    fn prepare(
        &mut self,
        _test: &str,
        _mutant: Ordinal,
        _allowance: Allowance,
    ) -> Result<Option<Outcome>, LanguageError> {
        Ok(None)
    }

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
    /// A probe that also finds the mutants of tables that the test does not read, and calls them alike.
    WatchTables,
    Off,
    On(Ordinal),
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub status: Status,
    pub steps: u64,
    pub elapsed: Duration,
    /// Set after a mutant made a VM's start time out: the time of an unmutated start, and its
    /// limit. These are judged in place of `elapsed`.
    pub start: Option<(Duration, Duration)>,
    /// The end of what the test printed.
    pub output: String,
    /// Whether the code of the mutant that was on ran.
    pub has_fired: bool,
    /// What the test reached, if the run was a probe.
    pub trace: Trace,
    /// The marks that the run passed. `None` if any code may have run.
    pub entered: Option<Marks>,
    pub accesses: Accesses,
    /// Those of a start that tests share, in the first run after it.
    pub at_start: Option<Box<Accesses>>,
}

impl Outcome {
    pub fn of(status: Status) -> Self {
        Self { status, ..Self::default() }
    }

    /// Whether this unmutated run was so quick that a mutant's overrun is not the machine's fault.
    pub fn is_well_inside(&self, allowance: Allowance) -> bool {
        let (elapsed, limit) = self.start.unwrap_or((self.elapsed, allowance.time));
        Allowance::is_well_inside(elapsed, limit)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed(Cause),
    /// Something outside the test sent it this signal, so the run proves nothing.
    Signalled(i32),
    /// The mutant is a plain edit, and it does not compile.
    Unviable,
    /// The output does not show that tests ran, so the run proves nothing.
    #[default]
    Unreadable,
    /// The test failed just as it does when the edited file does not parse, which proves nothing.
    MayNotParse,
    /// The test passed, and does not load the mutant's file.
    NotLoaded,
}

impl Status {
    /// The status of a test that was stopped from outside. `None` if it ended by itself, since only
    /// its language can read that.
    pub fn of_stopped(end: End) -> Option<Self> {
        match end {
            End::OutOfTime => Some(Self::Failed(Cause::Time)),
            End::OutOfMemory => Some(Self::Failed(Cause::Memory)),
            End::Killed(signal) => Some(Self::Signalled(signal)),
            End::Exited(_) | End::Crashed(_) => None,
        }
    }
}
