//! The built tests and how to start them, as plain data.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use camino::Utf8PathBuf;
use mutare_language::Status;
use mutare_sandbox::{End, Links, Overlay, Timer};
use mutare_schema::{Cause, Ordinal};
use serde::{Deserialize, Serialize};

use crate::{Separations, Wiring};

/// `C` stands for a call, which many tests may share.
#[derive(Serialize, Deserialize)]
pub struct Executables<C = Arc<Call>> {
    pub tests: BTreeMap<String, Test<C>>,
    /// One for each mutant. `None` if it has no switch.
    pub wiring: Vec<Option<Wiring>>,
    pub separations: Separations,
    /// How many bytes of a probe's record are for coverage points.
    pub point_cells: usize,
    /// How many bodies can record that they were entered.
    pub marks: usize,
    /// The metamutant's source. Each job's tree holds it, for tests that call Cargo there.
    #[serde(skip)]
    pub source: Overlay,
    /// Links that every tree has, for tests that start a program under `./target`.
    #[serde(skip)]
    pub programs: Links,
    /// `CARGO_TARGET_TMPDIR`, which is compiled in and so shared by all jobs.
    pub scratch: Option<Utf8PathBuf>,
}

/// Processes that must all end as expected.
#[derive(Serialize, Deserialize)]
pub struct Test<C = Arc<Call>> {
    pub name: String,
    pub calls: Vec<C>,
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

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expectation {
    Success,
    Panic,
}

/// Which copy of the project a test has as its working directory.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum WorkingDir {
    OfTheJob,
    OfTheBuild,
}

impl<C> Executables<C> {
    /// Leaves out what the trees hold. `None` if `convert` fails.
    pub fn with_calls<D>(
        &self,
        mut convert: impl FnMut(&C) -> Option<D>,
    ) -> Option<Executables<D>> {
        let tests = self.tests.values().map(
            |Test { name, calls, arguments, expectation, folder, timer }| {
                let calls = calls.iter().map(&mut convert).collect::<Option<_>>()?;
                let (arguments, expectation, folder, timer) =
                    (arguments.clone(), *expectation, *folder, *timer);
                Some((
                    name.clone(),
                    Test { name: name.clone(), calls, arguments, expectation, folder, timer },
                ))
            },
        );
        Some(Executables {
            tests: tests.collect::<Option<_>>()?,
            wiring: self.wiring.clone(),
            separations: self.separations.clone(),
            point_cells: self.point_cells,
            marks: self.marks,
            source: Overlay::new(),
            programs: Links::new(),
            scratch: self.scratch.clone(),
        })
    }

    /// Whether every number lies inside the record of a probe.
    pub fn is_for(&self, mutants: usize) -> bool {
        let Separations { of_mutants, cells, cells_of_tables } = &self.separations;
        let is_watched = |(mutant, own): &(Ordinal, Vec<u32>)| {
            mutant.index() < mutants && own.iter().all(|&it| (it as usize) < *cells)
        };
        self.wiring.len() == mutants
            && self
                .wiring
                .iter()
                .flatten()
                .all(|it| (it.point as usize) < mutants + self.point_cells)
            && cells_of_tables <= cells
            && of_mutants.iter().all(is_watched)
    }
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
