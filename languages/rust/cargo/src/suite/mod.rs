//! The tests of a built workspace, run straight from their executables.

mod alike;
mod control;
mod doctests;
mod edits;
mod executables;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod job_folders;
mod launcher;
mod recording;
mod runner;

use std::collections::HashMap;
use std::sync::Arc;

use camino::Utf8PathBuf;
use mutare_language::points::PointReader;
use mutare_language::{BuildContext, LanguageError, Runner, Suite, TestGroup};
use mutare_rust_harness::{Separations, Wiring};
use mutare_sandbox::{Links, Overlay, Timer, Tree};
use mutare_schema::{Ordinal, ProbedTest, Sighting};

use self::alike::Alike;
use self::control::Control;
pub(super) use self::edits::Edits;
use self::recording::Call;
pub(super) use self::recording::DEFAULTS;
use self::runner::CargoRunner;
use super::builder::{Build, Builder};
use super::tool;

pub(super) struct CargoSuite {
    context: BuildContext,
    /// Where the tests were compiled, and so where their compile-time paths lead.
    build_tree: Tree,
    /// Each job's tree holds it too, for tests that call Cargo there.
    metamutant: Overlay,
    /// Every tree has these, for tests that start a program under `./target`.
    programs: Links,
    most_at_once: Option<usize>,
    /// `CARGO_TARGET_TMPDIR`, which is compiled in and so shared by all jobs.
    scratch: Option<Utf8PathBuf>,
    groups: Vec<TestGroup>,
    tests: HashMap<String, Test>,
    alike: Alike,
    wiring: Vec<Option<Wiring>>,
    point_reader: PointReader,
    strays: Control,
    edits: Edits,
}

/// Processes that must all end as expected.
struct Test {
    name: String,
    calls: Vec<Arc<Call>>,
    arguments: Vec<String>,
    expectation: Expectation,
    folder: Folder,
    timer: Timer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expectation {
    Success,
    Panic,
}

/// Which copy of the project a test has as its working directory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Folder {
    OfTheJob,
    OfTheBuild,
}

/// The tests of each way to run a group.
type Ways = Vec<Vec<Test>>;

impl CargoSuite {
    pub(super) fn collect(
        mut builder: Builder,
        build: &Build,
        separations: Separations,
        wiring: Vec<Option<Wiring>>,
        edits: Edits,
        point_reader: PointReader,
    ) -> Result<Self, LanguageError> {
        let context = builder.context.clone();
        tool::empty_folder(&control_folder(&context))?;
        let recorded = recording::record(&mut builder, &build.root)?;
        let chosen = builder.selection.test_arguments().clone();
        let mut found = executables::groups(
            recorded.executables,
            build,
            &chosen,
            doctests::names(&recorded.report),
            &mut builder.process_group,
        )?;
        found.extend(doctests::groups(recorded.doctests, &recorded.report)?);
        found.extend(edits.doctest_compilation(&recorded.report).map(|test| vec![vec![test]]));

        let names = |way: &Vec<Test>| way.iter().map(|test| test.name.clone()).collect();
        let groups =
            found.iter().map(|ways| TestGroup { ways: ways.iter().map(names).collect() }).collect();
        let tests =
            found.into_iter().flatten().flatten().map(|test| (test.name.clone(), test)).collect();

        let alike = Alike::new(separations);
        let record_size = wiring.len() + point_reader.cells() + alike.cells();
        let strays = Control::for_strays(&control_folder(&context), record_size)?;
        // An executable is at `PROFILE/deps/NAME`, and the folder is beside `PROFILE`.
        let mut executables =
            build.artifacts.test_executables.iter().filter(|built| !built.target.is_example());
        let scratch = executables
            .find_map(|built| Some(built.executable.as_ref()?.ancestors().nth(3)?.join("tmp")));
        scratch.as_deref().map(tool::empty_folder).transpose()?;
        let metamutant = std::mem::take(&mut builder.overlay);
        let mut build_tree = builder.into_tree().expect("a build was made");
        let (programs, most_at_once) = (build.artifacts.programs.clone(), chosen.threads());
        build_tree.set_links(programs.clone())?;
        build_tree.watch();
        Ok(Self {
            context,
            build_tree,
            metamutant,
            programs,
            most_at_once,
            scratch,
            groups,
            alike,
            tests,
            wiring,
            point_reader,
            strays,
            edits,
        })
    }

    /// Whether an edit must have its doctests compiled before this test can run.
    fn needs_the_doctests(&self, test: &Test) -> bool {
        !test.calls.iter().any(|call| self.edits.is_a_test_executable(call))
    }

    fn doctest_count(&self) -> usize {
        self.tests.values().filter(|test| self.needs_the_doctests(test)).count()
    }

    /// How many bytes a probe can set.
    fn record_size(&self) -> usize {
        self.wiring.len() + self.point_reader.cells() + self.alike.cells()
    }

    /// The mutants that a test's probe reached. The points are kept for later.
    fn read_probe(&self, test: &str, hits: Option<Vec<u8>>) -> Option<Vec<Ordinal>> {
        self.point_reader.note(test, hits.as_deref().map(numbers_set));
        self.alike.note(test, hits.as_deref(), &self.wiring);
        hits.map(|hits| self.mutants_at(&hits))
    }

    fn mutants_at(&self, hits: &[u8]) -> Vec<Ordinal> {
        let wired = (0..).map(Ordinal).zip(&self.wiring);
        let reached =
            wired.filter(|(_, wiring)| wiring.is_some_and(|it| hits[it.point as usize] != 0));
        reached.map(|(mutant, _)| mutant).collect()
    }
}

impl Suite for CargoSuite {
    fn groups(&self) -> &[TestGroup] {
        &self.groups
    }

    fn runner(&self, job: usize) -> Result<Box<dyn Runner + '_>, LanguageError> {
        Ok(Box::new(CargoRunner::new(self, job)?))
    }

    fn most_at_once(&self) -> Option<usize> {
        self.most_at_once
    }

    fn is_disturbed(&self) -> bool {
        self.build_tree.is_disturbed() || !self.scratch.as_deref().is_none_or(recording::is_empty)
    }

    fn restore(&self) -> Result<(), LanguageError> {
        self.scratch.as_deref().map(tool::empty_folder).transpose()?;
        Ok(self.build_tree.restore()?)
    }

    fn stray_hits(&self) -> Result<Vec<Ordinal>, LanguageError> {
        // With the record in doubt, a stray may have reached anything.
        Ok(self.mutants_at(&self.strays.hits().unwrap_or_else(|| vec![1; self.wiring.len()])))
    }

    fn alike(&self, test: &str) -> Vec<Ordinal> {
        self.alike.in_test(test)
    }

    fn shared_hits(&self, _test: &str) -> Vec<Ordinal> {
        self.edits.ordinals().collect()
    }

    fn selects_exactly(&self) -> bool {
        true
    }

    fn setup_cost(&self, test: &ProbedTest, mutant: Ordinal) -> u64 {
        let is_doctest = self.tests.get(&test.name).is_some_and(|it| self.needs_the_doctests(it));
        u64::from(self.edits.has(mutant) && is_doctest)
    }

    fn sightings(&self, tests: &[&ProbedTest]) -> Vec<Sighting> {
        self.point_reader
            .sightings(tests, self.strays.hits().as_deref().map(numbers_set).as_deref())
    }
}

fn numbers_set(hits: &[u8]) -> Vec<u64> {
    memchr::memchr_iter(1, hits).map(|number| number as u64).collect()
}

pub(super) fn control_folder(context: &BuildContext) -> Utf8PathBuf {
    context.state.join("control")
}

pub(super) fn job_tree_name(job: usize) -> String {
    format!("job-{job}")
}
