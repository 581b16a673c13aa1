//! The tests of a built workspace: finding them, and running each with a switch or a plain edit.

mod bundle;
mod doctests;
mod edits;
mod executables;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod nextest;
mod recording;

use std::num::NonZero;
use std::sync::Arc;

use camino::Utf8PathBuf;
use mutare_language::{
    Allowance, Build, BuildOutput, LanguageError, Outcome, Packed, Runner, Setup, Shortcut, Suite,
    Switch, TestGroup, TestList, Trace, Unpacked, tool,
};
use mutare_rust_harness::{Executables, Harness, SwitchRunner, Test, control_folder};
use mutare_rust_instrument::{Blueprint, Catalog};
use mutare_sandbox::{Log, Timer};
use mutare_schema::{Ordinal, ProbedTest};

use self::bundle::{Description, LeftOut, Packer};
use self::edits::{EditContext, EditRunner};
use self::recording::Recorded;
use crate::builder::{Builder, CargoBuild, DoctestBuild, dep_info};
use crate::units::Units;
use crate::workspace::TestTool;

pub(crate) struct CargoSuite {
    harness: Arc<Harness>,
    origin: Origin,
}

enum Origin {
    BuiltHere(Box<EditContext>, Packer),
    Bundle(LeftOut),
}

pub(crate) fn open_bundle(unpacked: &Unpacked) -> Result<Build, LanguageError> {
    let (harness, tests, left_out) = Description::open(unpacked)?;
    let suite =
        Arc::new(CargoSuite { harness: Arc::new(harness), origin: Origin::Bundle(left_out) });
    Ok(Build { output: BuildOutput { tests, ..BuildOutput::default() }, suite, first_runner: None })
}

/// The tests of each way to run a group.
type Ways = Vec<Vec<Test>>;

impl CargoSuite {
    /// Adds the tests to `list`, which already has the edits and the points.
    pub(crate) fn collect(
        mut builder: Builder,
        build: &CargoBuild,
        catalog: &Catalog,
        blueprint: &Blueprint,
        units: &Units,
        list: &mut TestList,
    ) -> Result<Self, LanguageError> {
        let variables =
            dep_info::variables_read(&build.artifacts.local_artifacts, &builder.target())?;
        let scratch = variables
            .iter()
            .find_map(|it| it.strip_prefix("CARGO_TARGET_TMPDIR="))
            .map(Utf8PathBuf::from);
        tool::empty_folder(&control_folder(&builder.context))?;
        let (mut found, report, threads) = match builder.selection.test_tool() {
            TestTool::Cargo => {
                let (Recorded { executables: calls, report, .. }, doctests) =
                    recording::record_with_doctests(&mut builder, &build.root)?;
                if builder.doctests == DoctestBuild::Merged {
                    list.merged =
                        doctests.iter().flatten().flatten().map(|it| it.name.clone()).collect();
                }
                let mut found =
                    executables::groups(calls, build, &builder, doctests::names(&report))?;
                found.extend(doctests);
                (found, report, "RUST_TEST_THREADS")
            }
            TestTool::Nextest => {
                let calls = nextest::record(&mut builder, &build.root)?.executables;
                (nextest::groups(calls, build, &builder)?, String::new(), "NEXTEST_TEST_THREADS")
            }
        };
        let (mutants, unswitched) = (catalog.map.mutants.clone(), list.edits.clone());
        let edits = EditContext::new(mutants, unswitched, &builder, build, scratch.as_deref())?;
        found.extend(edits.doctest_compilation(&report).map(|test| vec![vec![test]]));

        let names = |way: &Vec<Test>| way.iter().map(|test| test.name.clone()).collect();
        let group = |ways: &Ways| TestGroup { ways: ways.iter().map(names).collect() };
        list.groups = found.iter().map(group).collect();
        let tests = || found.iter().flatten().flatten();
        let limits = tests()
            .flat_map(|it| &it.calls)
            .filter_map(|call| call.variable(threads)?.parse().ok());
        let limit = limits.map(NonZero::get).min();
        list.most_at_once = builder.selection.test_arguments().threads().or(limit);
        list.alone =
            tests().filter(|it| nextest::is_in_a_group(it)).map(|it| it.name.clone()).collect();
        list.selects_exactly = true;
        if builder.context.shortcuts.has(Shortcut::UnrelatedPackages) {
            list.unrelated = edits.unrelated(tests(), units);
        }
        let packer = Packer::new(&builder, build, variables, list.most_at_once);
        let executables = Executables {
            tests: found.into_iter().flatten().flatten().map(|it| (it.name.clone(), it)).collect(),
            wiring: blueprint.wiring(catalog),
            separations: blueprint.separations(catalog),
            point_cells: list.points.cells(),
            marks: catalog.mark_count(),
            source: builder.overlay,
            programs: build.artifacts.programs.clone(),
            scratch,
        };
        let tree = builder.dir.expect("a build was made").tree;
        let harness = Arc::new(Harness::open(builder.context, executables, tree)?);
        Ok(Self { harness, origin: Origin::BuiltHere(Box::new(edits), packer) })
    }
}

impl Suite for CargoSuite {
    fn runner(self: Arc<Self>, job: usize) -> Result<Box<dyn Runner>, LanguageError> {
        let switches = SwitchRunner::new(Arc::clone(&self.harness), job)?;
        Ok(Box::new(CargoRunner { switches, edits: EditRunner::new(job), suite: self }))
    }

    fn is_disturbed(&self) -> bool {
        self.harness.is_disturbed()
    }

    fn restore(&self) -> Result<(), LanguageError> {
        self.harness.restore()
    }

    fn strays(&self) -> Trace {
        self.harness.strays()
    }

    fn setup(&self, test: &ProbedTest, mutant: Ordinal) -> Setup {
        let test = self.harness.executables.tests.get(&test.name);
        let compiles = self
            .edits()
            .is_ok_and(|edits| edits.has(mutant) && test.is_some_and(|it| edits.is_a_doctest(it)));
        if compiles { Setup::CompileExamples } else { Setup::None }
    }

    fn pack(&self) -> Result<Option<Packed>, LanguageError> {
        let Origin::BuiltHere(_, packer) = &self.origin else { return Ok(None) };
        packer.pack(&self.harness).map(Some)
    }
}

struct CargoRunner {
    switches: SwitchRunner,
    edits: EditRunner,
    suite: Arc<CargoSuite>,
}

impl CargoSuite {
    fn edits(&self) -> Result<&EditContext, LanguageError> {
        let Origin::BuiltHere(edits, _) = &self.origin else {
            return Err(LanguageError::NeedsCompiler);
        };
        Ok(edits)
    }

    fn test(&self, name: &str) -> Result<&Test, LanguageError> {
        let unknown = || LanguageError::UnknownTest(name.to_owned());
        self.harness.executables.tests.get(name).ok_or_else(unknown)
    }
}

impl Runner for CargoRunner {
    fn prepare(
        &mut self,
        name: &str,
        mutant: Ordinal,
        allowance: Allowance,
    ) -> Result<Option<Outcome>, LanguageError> {
        let suite = &self.suite;
        self.edits.prepare(&suite.harness, suite.edits()?, suite.test(name)?, mutant, allowance)
    }

    fn run(
        &mut self,
        name: &str,
        switch: Switch,
        mut allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let (suite, test) = (&self.suite, self.suite.test(name)?);
        allowance.conditions.timer = allowance.conditions.date.map_or(Timer::Real, |_| test.timer);
        let edits = match &suite.origin {
            Origin::BuiltHere(edits, _) => edits,
            // Only a test that has a seed passes with the library that keeps the log.
            Origin::Bundle(_) if allowance.conditions.seed.is_none() => {
                return Err(LanguageError::NeedsCompiler);
            }
            Origin::Bundle(left_out) => {
                if switch != Switch::Off {
                    allowance.conditions.log = allowance.conditions.log.max(Log::WithoutVariables);
                }
                let outcome = self
                    .switches
                    .run(test, switch, allowance)?
                    .ok_or(LanguageError::NeedsCompiler)?;
                return left_out.check(name, &outcome).map(|()| outcome);
            }
        };
        let switched = match switch {
            Switch::On(mutant) if edits.has(mutant) => None,
            _ => self.switches.run(test, switch, allowance)?,
        };
        match (switched, switch) {
            (Some(outcome), _) => Ok(outcome),
            (None, Switch::On(mutant)) => {
                self.edits.run(&suite.harness, edits, test, mutant, allowance)
            }
            (None, _) => unreachable!("only a mutant can need a plain edit"),
        }
    }
}
