//! The tests of a built workspace: finding them, and running each with a switch or a plain edit.

mod doctests;
mod edits;
mod executables;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod recording;

use std::sync::Arc;

use mutare_language::{
    Allowance, LanguageError, Outcome, Runner, Setup, Suite, Switch, TestGroup, TestList, Trace,
    tool,
};
use mutare_rust_harness::{Executables, Harness, SwitchRunner, Test, control_folder};
use mutare_rust_instrument::{Blueprint, Catalog};
use mutare_sandbox::Timer;
use mutare_schema::{Ordinal, ProbedTest};

use self::edits::{EditContext, EditRunner};
use crate::builder::{Builder, CargoBuild};

pub(crate) struct CargoSuite {
    harness: Arc<Harness>,
    edits: EditContext,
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
        list: &mut TestList,
    ) -> Result<Self, LanguageError> {
        let edits =
            EditContext::new(catalog.map.mutants.clone(), list.edits.clone(), &builder, build)?;
        tool::empty_folder(&control_folder(&builder.context))?;
        let recorded = recording::record(&mut builder, &build.root)?;
        let (chosen, report) = (builder.selection.test_arguments(), &recorded.report);
        let (calls, group) = (recorded.executables, &mut builder.process_group);
        let mut found = executables::groups(calls, build, chosen, doctests::names(report), group)?;
        found.extend(doctests::groups(recorded.doctests, report)?);
        found.extend(edits.doctest_compilation(report).map(|test| vec![vec![test]]));

        let names = |way: &Vec<Test>| way.iter().map(|test| test.name.clone()).collect();
        let group = |ways: &Ways| TestGroup { ways: ways.iter().map(names).collect() };
        list.groups = found.iter().map(group).collect();
        (list.most_at_once, list.selects_exactly) = (chosen.threads(), true);
        // An executable is at `PROFILE/deps/NAME`, and the folder is beside `PROFILE`.
        let mut built =
            build.artifacts.test_executables.iter().filter(|it| !it.target.is_example());
        let executables = Executables {
            tests: found.into_iter().flatten().flatten().map(|it| (it.name.clone(), it)).collect(),
            wiring: blueprint.wiring(catalog),
            separations: blueprint.separations(catalog),
            point_cells: list.points.cells(),
            source: builder.overlay,
            programs: build.artifacts.programs.clone(),
            scratch: built
                .find_map(|it| Some(it.executable.as_ref()?.ancestors().nth(3)?.join("tmp"))),
        };
        let tree = builder.dir.expect("a build was made").tree;
        let harness = Arc::new(Harness::open(builder.context, executables, tree)?);
        Ok(Self { harness, edits })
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
        let compiles = self.edits.has(mutant) && test.is_some_and(|it| self.edits.is_a_doctest(it));
        if compiles { Setup::CompileExamples } else { Setup::None }
    }
}

struct CargoRunner {
    switches: SwitchRunner,
    edits: EditRunner,
    suite: Arc<CargoSuite>,
}

impl Runner for CargoRunner {
    fn run(
        &mut self,
        name: &str,
        switch: Switch,
        mut allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let CargoSuite { harness, edits } = &*self.suite;
        let unknown = || LanguageError::UnknownTest(name.to_owned());
        let test = harness.executables.tests.get(name).ok_or_else(unknown)?;
        allowance.conditions.timer = allowance.conditions.date.map_or(Timer::Real, |_| test.timer);
        let switched = match switch {
            Switch::On(mutant) if edits.has(mutant) => None,
            _ => self.switches.run(test, switch, allowance)?,
        };
        match (switched, switch) {
            (Some(outcome), _) => Ok(outcome),
            (None, Switch::On(mutant)) => self.edits.run(harness, edits, test, mutant, allowance),
            (None, _) => unreachable!("only a mutant can need a plain edit"),
        }
    }
}
