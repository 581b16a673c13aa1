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
    Allowance, LanguageError, Outcome, Runner, Setup, Suite, Switch, TestGroup, TestList,
    writable_hint,
};
use mutare_schema::{Budgets, Mutant, Ordinal, Policy, ProbedTest, Wildcard};

use self::early::EarlyMutants;
use self::lessons::Lessons;
pub(super) use self::protocol::Test;
use self::protocol::VmKind;
use self::records::RecordReader;
pub(super) use self::runner::MixRunner;
use self::vm::{StartLog, Vm};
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
    app_names: Vec<String>,
    keys: Vec<Key>,
    /// The mutants that no switch can turn on.
    edits: BTreeMap<Ordinal, Mutant>,
    budgets: Budgets,
    quarantine: BTreeSet<Wildcard>,
    pub(super) tests: Vec<Test>,
    /// What starting a VM may use.
    start: Allowance,
    records: RecordReader,
    early: EarlyMutants,
    lessons: Lessons,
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
        let mut suite = Self {
            mix,
            built,
            app_names: apps.iter().map(|app| app.name.clone()).collect(),
            keys: catalog.keys.clone(),
            edits: edited.iter().map(|&it| (it, catalog.map[it].clone())).collect(),
            budgets,
            quarantine: policy.quarantine.clone(),
            tests: Vec::new(),
            start: Allowance::unmutated(&budgets),
            records: RecordReader::new(catalog, apps),
            early: EarlyMutants::default(),
            lessons: Lessons::default(),
        };
        let mut vm_job = VmJob::new(&suite, 0)?;
        let mut started = vm_job.start_unmutated(&suite, Switch::Probe)?.started.clone();
        check_module_names(&started.tests)?;
        // If a test file wrote something as it compiled, a second compile may not do the same.
        if vm_job.has_start_written() {
            started.hits.extend(started.files.drain(..).map(|file| (file.app, file.record)));
        }
        let (start, early) = suite.records.read_start(&started);
        let by_file = started.tests.chunk_by(|one, other| one.file == other.file);
        let (groups, scopes) = (by_file.map(group).collect(), suite.records.scopes());
        (suite.start, suite.early) = (suite.allowance_like(&started), early);
        suite.tests = started.tests;
        Ok((suite, vm_job, TestList { groups, scopes, start: Some(start), ..TestList::default() }))
    }

    /// The command that starts a VM in the copy at `root`.
    fn server(
        &self,
        root: &Utf8Path,
        (job, slot): (usize, Slot),
        kind: VmKind,
        allowance: Allowance,
    ) -> Command {
        let mut command = self.mix.call(root, "mutare_server", "main");
        command.args(kind.arguments(allowance)).args(&self.app_names);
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

    /// Leaves the tests in quarantine out of the VM's whole suite, and tells what a run of that may
    /// use. Its tests may differ from the probed ones, so only ExUnit's own timeout applies.
    fn prepare_whole(&self, vm: &mut Vm) -> Allowance {
        vm.leave_out(|test| self.quarantine.iter().any(|pattern| pattern.names_test(test)));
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
        self.built.tree.is_disturbed()
    }

    fn restore(&self) -> Result<(), LanguageError> {
        Ok(self.built.tree.restore()?)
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
