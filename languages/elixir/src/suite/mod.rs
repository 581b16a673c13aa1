//! The tests of a built project, run in warm VMs.

mod editor;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod protocol;
mod reach;
mod runner;
mod temporary;
#[cfg(test)]
mod tests;
mod vm;
mod vm_job;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mutare_language::points::PointReader;
use mutare_language::{Allowance, LanguageError, Runner, Suite, Switch, TestGroup, writable_hint};
use mutare_schema::{Budgets, Mutant, Ordinal, Policy, ProbedTest, Sighting, Wildcard};
use parking_lot::Mutex;

pub(super) use self::protocol::Test;
use self::reach::HitRouter;
use self::runner::MixRunner;
use self::vm::{Ran, Started, Vm};
use self::vm_job::VmJob;
use super::apps::App;
use super::metamutant::Built;
use super::mix::Mix;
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
    tests: Vec<Test>,
    groups: Vec<TestGroup>,
    /// What starting a VM may use.
    start: Allowance,
    reach: Mutex<HitRouter>,
    /// By job. They outlive their runners, so that a VM stays warm from the probe on.
    vm_jobs: Mutex<HashMap<usize, VmJob>>,
}

impl MixSuite {
    /// Before any test is probed.
    pub(super) fn observe(&self, point_reader: PointReader) {
        self.reach.lock().point_reader = point_reader;
    }

    pub(super) fn load(
        mix: Mix,
        mut built: Built,
        catalog: &Catalog,
        apps: &[App],
        edited: &BTreeSet<Ordinal>,
        policy: &Policy,
    ) -> Result<Self, LanguageError> {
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
            groups: Vec::new(),
            start: Allowance::unmutated(&budgets),
            reach: Mutex::new(HitRouter::new(catalog, apps)),
            vm_jobs: Mutex::default(),
        };
        let mut vm_job = VmJob::new(&suite, 0)?;
        let mut started = vm_job.start_unmutated(&suite, Switch::Probe)?.started.clone();
        check_module_names(&started.tests)?;
        // A test file may have written those files, and may not do so a second time.
        if vm_job.has_start_written() {
            started.hits.extend(started.files.drain(..).map(|file| (file.app, file.record)));
        }
        suite.reach.lock().learn_start(&started);

        suite.start = suite.allowance_like(&started);
        let by_file = started.tests.chunk_by(|one, other| one.file == other.file);
        suite.groups = by_file.map(group).collect();
        suite.tests = started.tests;
        suite.vm_jobs.lock().insert(0, vm_job);
        Ok(suite)
    }

    pub(super) fn tests(&self) -> &[Test] {
        &self.tests
    }

    fn allowance_like(&self, started: &Started) -> Allowance {
        Allowance::like(started.steps, started.elapsed, &self.budgets)
    }

    /// For an unmutated start that failed.
    fn refusal(&self, failed: &Ran) -> LanguageError {
        let output = String::from_utf8_lossy(&failed.output);
        let mut why = format!("`mix test` does not get to run them\n{}", output.trim());
        if !self.tests.is_empty() {
            why += "\nit started before; if jobs share a port or a database, tell them apart by \
                    MIX_TEST_PARTITION, or use `--jobs 1`";
        }
        LanguageError::Red(why + &writable_hint(&failed.accesses.refused))
    }

    /// As `:mutare_runtime.switch/2` takes it.
    fn active(&self, switch: Switch) -> i64 {
        match switch {
            Switch::Probe => -1,
            Switch::Off => 0,
            Switch::On(mutant) => self.keys[mutant.index()].cast_signed(),
        }
    }

    /// Leaves the tests in quarantine out of the VM's whole suite, and tells what a run of that may
    /// use. They may not be the tests that were probed, so only ExUnit's own timeout applies.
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
    fn groups(&self) -> &[TestGroup] {
        &self.groups
    }

    fn runner(&self, job: usize) -> Result<Box<dyn Runner + '_>, LanguageError> {
        let kept = self.vm_jobs.lock().remove(&job);
        let vm_job = kept.map_or_else(|| VmJob::new(self, job), Ok)?;
        Ok(Box::new(MixRunner { suite: self, vm_job: Some(vm_job) }))
    }

    fn is_disturbed(&self) -> bool {
        self.built.tree.is_disturbed()
    }

    fn restore(&self) -> Result<(), LanguageError> {
        Ok(self.built.tree.restore()?)
    }

    fn sightings(&self, tests: &[&ProbedTest]) -> Vec<Sighting> {
        self.reach.lock().sightings(tests)
    }

    /// A switch works in every process of the VM.
    fn stray_hits(&self) -> Result<Vec<Ordinal>, LanguageError> {
        Ok(Vec::new())
    }

    fn shared_hits(&self, test: &str) -> Vec<Ordinal> {
        let mut shared = self.reach.lock().shared(test);
        // What the compiler made of an edit can be anywhere.
        shared.extend(self.edits.keys());
        shared
    }

    /// The smallest file is compiled first. Its tests are likelier killers than a slow one elsewhere.
    fn setup_cost(&self, test: &ProbedTest, mutant: Ordinal) -> u64 {
        let reach = self.reach.lock();
        match reach.file_to_compile(&test.name, mutant) {
            _ if self.edits.contains_key(&mutant) => 0,
            Some((_, bytes)) => bytes,
            None if test.micros > SLOW_MICROS && reach.is_reached_compiling(mutant) => u64::MAX,
            None => 0,
        }
    }
}
