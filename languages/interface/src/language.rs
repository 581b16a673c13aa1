//! From a folder to a built metamutant.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Mirror, Supervisor, TestSupervisor};
use mutare_schema::{
    BuildOptions, Layout, LockFile, Map, Ordinal, Policy, Reason, RelPath, Shard, Toolchain,
    Verdict,
};

use crate::parts::{Fits, Parts};
use crate::{Bundles, LanguageError, Runner, Shortcuts, Sources, Suite, TestList};

/// What the command line needs to know of a language.
pub struct Language {
    /// The name that artifacts record.
    pub name: &'static str,
    pub chosen_by: ChosenBy,
    /// How the names of the files end that [`Parts`] are made of.
    pub sources: &'static [&'static str],
    pub operators: fn() -> &'static [&'static str],
    /// Reads the project that `dir` belongs to, and writes nothing there.
    pub open: fn(dir: &Utf8Path, &BuildOptions, &Supervisor) -> Opened,
    /// `None` if the language has no build for workers to share.
    pub bundles: Option<Bundles>,
}

pub type Opened = Result<Box<dyn Project>, LanguageError>;

pub enum ChosenBy {
    /// A file that marks a project's folder.
    File(&'static str),
    /// Options that ask for the language, whatever the folder holds. That folder is then the root.
    Options(fn(&BuildOptions) -> bool),
}

pub trait Project {
    fn project_paths(&self) -> &ProjectPaths;

    /// The options, resolved so that they mean the same from any folder of any checkout.
    fn options(&self) -> &BuildOptions;

    /// Whether the build or the tests may look at the git repository around the project.
    fn may_ask_git(&self) -> bool {
        false
    }

    /// A hint for when the unmutated project does not build or pass.
    fn advice_on_a_red_baseline(&self) -> Option<&'static str> {
        None
    }

    /// Settles the versions of the dependencies and the tools. `planned` is a manifest's, and so is
    /// not trusted to hold anything but versions.
    fn resolve(
        &self,
        context: &BuildContext,
        planned: Option<&LockFile>,
    ) -> Result<(Option<LockFile>, Toolchain), LanguageError>;

    /// Finds the mutants without building anything.
    fn survey(&self, sources: &dyn Sources) -> Result<Box<dyn Program>, LanguageError>;
}

/// Where a project's files are. All paths are absolute.
#[derive(Clone, Debug)]
pub struct ProjectPaths {
    pub root: Utf8PathBuf,
    /// What the project needs from outside its root.
    pub outside: Vec<Utf8PathBuf>,
    /// What the project's own builds write.
    pub build_folders: Vec<Utf8PathBuf>,
    /// The folders of the packages that are mutated.
    pub members: Vec<Utf8PathBuf>,
    /// What builds or tests use that is no part of the artifact, such as installed dependencies.
    pub in_place: Vec<Utf8PathBuf>,
}

/// A project whose mutants are known.
pub trait Program {
    fn map(&self) -> &Map;

    /// The source files that the survey found within the scope.
    fn files_in_scope(&self) -> Vec<RelPath>;

    /// The kind of code that a mutant is in, if that is measured only when a policy asks for it.
    fn left_out(&self, _: Ordinal) -> Option<Reason> {
        None
    }

    /// The mutants that the source alone shows to get no switch, in a language that has switches.
    fn needing_a_build(&self, _: &Policy) -> BTreeSet<Ordinal> {
        BTreeSet::new()
    }

    /// Whether an [untouched](Layout::untouched) layout can be built in place of the one found.
    fn can_be_left_untouched(&self) -> bool {
        false
    }

    /// The parts of the source, if the last build in this sandbox has shown which files are compiled.
    fn parts_before_building(&self, _: &BuildContext) -> Option<Parts> {
        None
    }

    fn build(
        &self,
        context: &BuildContext,
        policy: &Policy,
        layout: LayoutChoice,
    ) -> Result<Build, LanguageError>;
}

#[derive(Clone, Copy)]
pub enum LayoutChoice<'a> {
    /// Find a layout that builds, which must be the same with these hints as without them.
    Search(&'a Fits),
    Given(&'a Layout),
}

impl<'a> LayoutChoice<'a> {
    pub fn given(self) -> Option<&'a Layout> {
        if let Self::Given(layout) = self { Some(layout) } else { None }
    }
}

/// Where a language does its work.
#[derive(Clone)]
pub struct BuildContext {
    pub mirror: Mirror,
    /// A folder that is the language's own, and is kept between runs.
    pub state: Utf8PathBuf,
    pub supervisor: Supervisor,
    /// For all that may run a mutant, while it is built or tested.
    pub test_supervisor: TestSupervisor,
    pub isolation: Isolation,
    pub engine: Engine,
    pub shortcuts: Shortcuts,
    /// How many jobs this process has.
    pub jobs: usize,
    pub workers: Workers,
}

/// The processes that run the project's tests at one time, and may share its servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workers {
    One,
    /// One for each shard, and this is ours.
    Shard(Shard),
    /// Any number, which claim their shards as they go.
    Unnumbered,
}

/// How a mutant is put into the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Behind a switch wherever it can be.
    #[default]
    Fastest,
    /// Every mutant as a plain edit, against every test. `audit --by-edit` checks the switches so.
    PlainEdit,
}

/// Whether mutants may share a process, in a language that keeps one running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    #[default]
    WhenNeeded,
    EveryMutant,
}

/// What [`Program::build`] gives: plain data, and the means to run the tests.
pub struct Build {
    pub output: BuildOutput,
    pub suite: Arc<dyn Suite>,
    /// For job 0, if the build has had to start that job.
    pub first_runner: Option<Box<dyn Runner>>,
}

#[derive(Default)]
pub struct BuildOutput {
    /// The verdicts that finding the layout decided. Empty when the layout was given.
    pub settled: BTreeMap<Ordinal, Verdict>,
    pub layout: Layout,
    pub tests: TestList,
    /// `None` if the layout was given, or if the language knows only whole files.
    pub parts: Option<Parts>,
    pub fits: Fits,
}

/// The build option that holds what follows `--`.
pub const TEST_ARGUMENTS: &str = "test-arguments";

/// A build option, as a message should name it.
pub fn as_typed(option: &str) -> String {
    match option {
        TEST_ARGUMENTS => "an argument after `--`".to_owned(),
        "profile" => "`--profile` or `--release`".to_owned(),
        _ => format!("`--{option}`"),
    }
}
