//! The tests of a built project, run in warm VMs.

mod early;
mod edit_dir;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod lessons;
mod protocol;
mod records;
mod runner;
#[cfg(test)]
mod tests;
mod vm;
mod vm_job;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::process::Command;
use std::sync::Arc;

use camino::Utf8Path;
use mutare_language::{
    Allowance, Build, BuildOutput, Isolation, LanguageError, Outcome, Packed, Runner, Setup,
    Shortcut, Status, Suite, Switch, TestGroup, TestList, writable_hint,
};
use mutare_sandbox::FolderWatch;
use mutare_schema::{Budgets, Mark, Marks, Mutant, Ordinal, Policy, ProbedTest, Wildcard};

use self::early::EarlyMutants;
use self::lessons::Lessons;
pub(super) use self::protocol::Test;
use self::protocol::{Request, Source};
use self::records::RecordReader;
use self::runner::MixRunner;
use self::vm::{Setting, StartLog, Vm};
use self::vm_job::VmJob;
use super::apps::App;
use super::metamutant::Built;
use super::mix::Mix;
use super::partition::{self, Slot};
use super::survey::{Catalog, Key};

/// About a tenth of what compiling a small test file takes.
const SLOW_MICROS: u64 = 10_000;

pub(super) struct MixSuite {
    mix: Mix,
    built: Built,
    /// Of the apps' folders in the build, which all jobs share.
    build_watch: FolderWatch,
    app_names: Vec<String>,
    keys: Vec<Key>,
    /// The mutants that no switch can turn on.
    edits: BTreeMap<Ordinal, Mutant>,
    budgets: Budgets,
    quarantine: BTreeSet<Wildcard>,
    pub(super) tests: Vec<Test>,
    entered_at_start: Marks,
    /// What starting a VM may use.
    start: Allowance,
    records: RecordReader,
    early: EarlyMutants,
    lessons: Lessons,
}

/// What a build and a first start have shown.
pub(crate) struct Observed<'a> {
    /// By file: each mark, with the line of its clause.
    pub(crate) marks: &'a HashMap<String, Vec<(Mark, u32)>>,
    /// The marks that were passed before any test, while compiling or starting.
    pub(crate) early: BTreeSet<Mark>,
    pub(crate) tests: &'a [Test],
    /// The test files that have no effect on others as they compile.
    pub(crate) apart: BTreeSet<&'a String>,
}

impl MixSuite {
    /// Starts the VM of job 0, which lists the tests.
    pub(super) fn load(
        mix: Mix,
        mut built: Built,
        catalog: &Catalog,
        apps: &[App],
        edited: &BTreeSet<Ordinal>,
        policy: &Policy,
    ) -> Result<(Self, VmJob, TestList), LanguageError> {
        let budgets = policy.budgets;
        built.tree.watch();
        let folders = apps.iter().map(|app| mix.build().join("lib").join(&app.name));
        let mut suite = Self {
            build_watch: FolderWatch::start(folders),
            mix,
            built,
            app_names: apps.iter().map(|app| app.name.clone()).collect(),
            keys: catalog.keys.clone(),
            edits: edited.iter().map(|&it| (it, catalog.map[it].clone())).collect(),
            budgets,
            quarantine: policy.quarantine.clone(),
            tests: Vec::new(),
            entered_at_start: Marks::default(),
            start: Allowance::unmutated(&budgets),
            records: RecordReader::new(catalog, apps),
            early: EarlyMutants::default(),
            lessons: Lessons::default(),
        };
        let mut vm_job = VmJob::new(&suite, 0)?;
        let mut started = vm_job.start_unmutated(&suite, Switch::Probe)?.started.clone();
        check_module_names(&started.tests)?;
        // If a test file wrote something as it compiled, a second compile may not do the same. A
        // file is compiled again only for one of its tests.
        let tried = started.tests.iter().filter(|test| !suite.is_in_quarantine(&test.name));
        let files: BTreeSet<_> = tried.map(|test| &test.file).collect();
        let has_written = vm_job.has_start_written();
        let lenders = if has_written { None } else { suite.lenders(&mut vm_job)? };
        let is_apart =
            |file| files.contains(file) && lenders.as_ref().is_some_and(|it| !it.contains(file));
        let apart = BTreeSet::from_iter(
            started.files.iter().map(|it| &it.file).filter(|it| is_apart(it)).cloned(),
        );
        let at_start = started.files.extract_if(.., |it| !apart.contains(&it.file));
        started.hits.extend(at_start.map(|file| (file.app, file.record)));
        let (start, early) = suite.records.read_start(&started, suite.mix.context.isolation);
        let by_file = started.tests.chunk_by(|one, other| one.file == other.file);
        let (groups, scopes) = (by_file.map(group).collect(), suite.records.scopes());
        (suite.start, suite.early) = (suite.allowance_like(&started), early);
        (suite.tests, suite.entered_at_start) = (started.tests, started.entered);
        Ok((suite, vm_job, TestList { groups, scopes, start: Some(start), ..TestList::default() }))
    }

    /// `job` is the one that [`Self::load`] has started.
    pub(super) fn into_build(self, job: VmJob, output: BuildOutput) -> Build {
        let suite = Arc::new(self);
        let first_runner = Some(Box::new(MixRunner { suite: Arc::clone(&suite), job }) as _);
        Build { output, suite, first_runner }
    }

    /// The test files whose modules other files' tests call. `None` if there is no telling.
    fn lenders(&self, job: &mut VmJob) -> Result<Option<Vec<String>>, LanguageError> {
        let allowance = self.prepare_whole(job.vm.as_mut().expect("it has just been started"));
        let reply = job.ask(self, Request::Lenders, Switch::Off, allowance)?;
        Ok((reply.outcome.status == Status::Passed).then_some(reply.lenders))
    }

    pub(super) fn observed(&self) -> Observed<'_> {
        let Built { marks, entered, .. } = &self.built;
        let early = entered.iter().copied().chain(self.entered_at_start.iter()).collect();
        Observed { marks, early, tests: &self.tests, apart: self.early.files.keys().collect() }
    }

    /// The command that starts a VM in the copy at `root`.
    fn server(
        &self,
        root: &Utf8Path,
        (job, slot): (usize, Slot),
        source: Source,
        switch: Switch,
    ) -> Command {
        let mut command = self.mix.call(root, "mutare_server", "main");
        let restarts = self.may_restart() && !matches!(switch, Switch::On(_));
        command.args([source.argument(), if restarts { "restarts" } else { "once" }]);
        command.args(&self.app_names);
        partition::set(&mut command, &self.mix, job, slot);
        command
    }

    fn allowance_like(&self, started: &StartLog) -> Allowance {
        Allowance::from_baseline(started.steps, started.elapsed, &self.budgets)
    }

    /// For an unmutated start that failed.
    fn refusal(&self, failed: &Outcome) -> LanguageError {
        let mut why = format!("`mix test` does not get to run them\n{}", failed.output.trim());
        if !self.tests.is_empty() {
            why += "\nit started before; if jobs share a database or a file, tell them apart by \
                    MIX_TEST_PARTITION, or use `--jobs 1`";
        }
        LanguageError::Red(why + &writable_hint(&failed.accesses.refused))
    }

    /// As `:mutare_runtime.switch/2` takes it.
    fn active(&self, switch: Switch) -> i64 {
        match switch {
            Switch::Probe | Switch::WatchTables => -1,
            Switch::Off => 0,
            Switch::On(mutant) => self.keys[mutant.index()].cast_signed(),
        }
    }

    fn setting(&self, switch: Switch) -> Setting {
        Setting { switch, active: self.active(switch) }
    }

    /// The mutant that is on, if it is a plain edit.
    fn edit_of(&self, switch: Switch) -> Option<&Mutant> {
        let Switch::On(mutant) = switch else { return None };
        self.edits.get(&mutant)
    }

    fn may_restart(&self) -> bool {
        let context = &self.mix.context;
        context.isolation != Isolation::EveryMutant
            && context.shortcuts.has(Shortcut::Restarts)
            && self.lessons.may_restart()
    }

    fn is_in_quarantine(&self, test: &str) -> bool {
        self.quarantine.iter().any(|pattern| pattern.names_test(test))
    }

    /// Leaves the tests in quarantine out of the VM's whole suite, and tells what a run of that may
    /// use. Its tests may differ from the probed ones, so only ExUnit's own timeout applies.
    fn prepare_whole(&self, vm: &mut Vm) -> Allowance {
        vm.leave_out(|test| self.is_in_quarantine(test));
        Allowance::unmutated(&self.budgets)
    }
}

/// Tests that need one another are run as a whole file.
fn group(tests: &[Test]) -> TestGroup {
    let names = tests.iter().map(|test| test.name.clone()).collect();
    TestGroup { ways: vec![names, vec![tests[0].file.clone()]] }
}

fn check_module_names(tests: &[Test]) -> Result<(), LanguageError> {
    let mut files = HashMap::new();
    for Test { app, module, file, .. } in tests {
        if let Some(other) = files.insert((app, module), file).filter(|&other| other != file) {
            return Err(LanguageError::BadProject(format!(
                "{other} and {file} both define {module}, so `mix test` runs only one; rename one"
            )));
        }
    }
    Ok(())
}

impl Suite for MixSuite {
    fn runner(self: Arc<Self>, job: usize) -> Result<Box<dyn Runner>, LanguageError> {
        Ok(Box::new(MixRunner { job: VmJob::new(&self, job)?, suite: self }))
    }

    fn is_disturbed(&self) -> bool {
        self.built.tree.is_disturbed() || self.build_watch.has_seen_a_write()
    }

    fn restore(&self) -> Result<(), LanguageError> {
        self.build_watch.forget();
        Ok(self.built.tree.restore()?)
    }

    fn pack(&self) -> Result<Option<Packed>, LanguageError> {
        Ok(Some(Packed { paths: self.mix.products()?, compiled_in: String::new() }))
    }

    /// The smallest file is compiled first. Its tests go before a slow one elsewhere.
    fn setup(&self, test: &ProbedTest, mutant: Ordinal) -> Setup {
        let early = &self.early;
        match early.size_if_reached(self.records.file_of(&test.name), mutant) {
            _ if self.edits.contains_key(&mutant) => Setup::None,
            Some(bytes) => Setup::CompileFile { bytes },
            None if test.micros > SLOW_MICROS && early.is_reached_compiling(mutant) => {
                Setup::Deferred
            }
            None => Setup::None,
        }
    }
}
