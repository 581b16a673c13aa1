//! A mutant that no switch can hold is made as a plain edit, built and tested.

mod backend;
mod moving;
mod runner;
mod seed;
mod unrelated;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::TargetKind;
use mutare_language::LanguageError;
use mutare_rust_harness::{Expectation, Test, WorkingDir};
use mutare_rust_instrument::paths;
use mutare_sandbox::Timer;
use mutare_schema::{Mutant, Ordinal, RelPath};

use self::moving::ScriptRun;
pub(super) use self::runner::EditRunner;
use self::seed::Seed;
use crate::builder::{Builder, CargoBuild};

/// The one test that only an edit can fail. `compile_fail` and `no_run` doctests are part of it.
const DOCTESTS_COMPILE: &str = "compiling the doctests";

pub(crate) struct EditContext {
    /// Every mutant, since one with a switch is edited too if its failure may be the switch's.
    mutants: Vec<Mutant>,
    unswitched: BTreeSet<Ordinal>,
    seed: Seed,
    /// Each job's builder is a sibling of this one.
    template: Builder,
    /// What each test executable of the metamutant was built from.
    targets: HashMap<PathBuf, Target>,
    scripts: Vec<ScriptRun>,
}

/// Names a test executable in any copy of the project.
#[derive(PartialEq, Eq, Hash)]
struct Target {
    manifest: Option<RelPath>,
    name: String,
    kinds: Vec<TargetKind>,
}

impl EditContext {
    pub(crate) fn new(
        mutants: Vec<Mutant>,
        unswitched: BTreeSet<Ordinal>,
        builder: &Builder,
        build: &CargoBuild,
        scratch: Option<&Utf8Path>,
    ) -> Result<Self, LanguageError> {
        Ok(Self {
            mutants,
            unswitched,
            seed: Seed::of(build, scratch),
            template: builder.sibling("edits")?,
            scripts: ScriptRun::all_of(build),
            targets: executables(build).map(|(target, path)| (path.into(), target)).collect(),
        })
    }

    /// The test [`DOCTESTS_COMPILE`]. Unedited it passes at once: rustdoc has just compiled them.
    pub(super) fn doctest_compilation(&self, report: &str) -> Option<Test> {
        let has_doctests =
            report.lines().any(|line| line.starts_with("test ") && line.contains("(line "));
        (has_doctests && !self.unswitched.is_empty()).then(|| Test {
            name: DOCTESTS_COMPILE.to_owned(),
            calls: Vec::new(),
            arguments: Vec::new(),
            expectation: Expectation::Success,
            folder: WorkingDir::OfTheJob,
            timer: Timer::Real,
        })
    }

    /// Whether an edit must have its doctests compiled before this test can run.
    pub(super) fn is_a_doctest(&self, test: &Test) -> bool {
        !test.calls.iter().any(|call| self.targets.contains_key(&call.program))
    }

    pub(super) fn has(&self, mutant: Ordinal) -> bool {
        self.unswitched.contains(&mutant)
    }
}

fn executables(build: &CargoBuild) -> impl Iterator<Item = (Target, Utf8PathBuf)> {
    build.artifacts.test_executables.iter().filter_map(move |built| {
        let manifest = paths::relative(&built.manifest_path, &build.root);
        let (name, kinds) = (built.target.name.clone(), built.target.kind.clone());
        Some((Target { manifest, name, kinds }, built.executable.clone()?))
    })
}
