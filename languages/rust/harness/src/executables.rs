//! The built tests and how to start them, as plain data.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use camino::Utf8PathBuf;
use mutare_language::Status;
use mutare_sandbox::{End, Links, Overlay, Timer};
use mutare_schema::Cause;

use crate::{Separations, Wiring};

pub struct Executables {
    pub tests: HashMap<String, Test>,
    /// One for each mutant. `None` if it has no switch.
    pub wiring: Vec<Option<Wiring>>,
    pub separations: Separations,
    /// How many bytes of a probe's record are for coverage points.
    pub point_cells: usize,
    /// How many bodies can record that they were entered.
    pub marks: usize,
    /// The metamutant's source. Each job's tree holds it, for tests that call Cargo there.
    pub source: Overlay,
    /// Links that every tree has, for tests that start a program under `./target`.
    pub programs: Links,
    /// `CARGO_TARGET_TMPDIR`, which is compiled in and so shared by all jobs.
    pub scratch: Option<Utf8PathBuf>,
}

/// Processes that must all end as expected.
pub struct Test {
    pub name: String,
    pub calls: Vec<Arc<Call>>,
    pub arguments: Vec<String>,
    pub expectation: Expectation,
    pub folder: WorkingDir,
    pub timer: Timer,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Call {
    /// The project's own words before the program, if it has any.
    pub runner: Vec<String>,
    pub program: PathBuf,
    /// These come before a test's own.
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub variables: BTreeMap<OsString, OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expectation {
    Success,
    Panic,
}

/// Which copy of the project a test has as its working directory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkingDir {
    OfTheJob,
    OfTheBuild,
}

impl Call {
    /// For a test in this job.
    pub fn command(&self, job: usize) -> Command {
        /// nextest gives each of the tests that run at once another number, to choose a port by.
        const SLOT: &str = "NEXTEST_TEST_GLOBAL_SLOT";
        let mut words = self.runner.iter().map(OsStr::new).chain([self.program.as_os_str()]);
        let mut command = Command::new(words.next().expect("there is a program"));
        command.args(words).args(&self.arguments);
        command.current_dir(&self.folder).env_clear().envs(&self.variables);
        command.envs(self.variable(SLOT).map(|_| (SLOT, job.to_string())));
        command
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(OsStr::new(name))?.to_str()
    }

    /// Whether a fork of the program, with a test's arguments, can stand for this call.
    pub(crate) fn can_be_forked(&self) -> bool {
        self.runner.is_empty() && self.arguments.is_empty()
    }

    pub fn package(&self) -> String {
        self.variable("CARGO_PKG_NAME").unwrap_or_default().to_owned()
    }
}

impl Expectation {
    pub fn status(self, end: End) -> Status {
        Status::of_stopped(end).unwrap_or(match (end, self) {
            (End::Crashed(_), Self::Success) => Status::Failed(Cause::Crashed),
            // Like rustdoc, take any failure for the panic.
            _ if end.is_success() == (self == Self::Success) => Status::Passed,
            _ => Status::Failed(Cause::Failed),
        })
    }
}
