//! What one job has to itself: a copy of the project, a partition number and a VM.

use std::collections::HashSet;

use mutare_sandbox::Tree;

use super::MixSuite;
use super::vm::{Ran, Vm};
use crate::elixir::mix::empty_folder;
use crate::elixir::stamp;
use crate::{Allowance, LanguageError, Switch};

pub(super) struct Bay {
    pub(super) job: usize,
    tree: Tree,
    pub(super) vm: Option<Vm>,
    /// The warm VM, while a mutant has one of its own.
    parked: Option<Vm>,
    /// How the switch stood while the VM started.
    pub(super) born: Switch,
    /// The tree as the start left it, if the start wrote to it.
    stamp: Option<u64>,
    /// Tests that were found to leave something behind which no check sees.
    pub(super) leaky: HashSet<String>,
}

impl Bay {
    pub(super) fn new(suite: &MixSuite, job: usize) -> Result<Self, LanguageError> {
        let overlay = suite.built.overlay.clone();
        let mut tree = suite.mix.workshop.mirror.tree(&format!("job-{job}"), overlay)?;
        tree.watch();
        let leaky = HashSet::new();
        Ok(Self { job, tree, vm: None, parked: None, born: Switch::Off, stamp: None, leaky })
    }

    pub(super) fn start(
        &mut self,
        suite: &MixSuite,
        switch: Switch,
    ) -> Result<Result<&Vm, Ran>, LanguageError> {
        let is_own = matches!(switch, Switch::On(_));
        // A VM that holds a port or a file must let go of it first.
        let can_park = is_own && !matches!(self.born, Switch::On(_)) && self.stamp.is_none();
        if let Some(warm) = self.vm.take().filter(|vm| can_park && !vm.started.holds_ports) {
            self.parked = Some(warm);
        }
        self.tidy()?;
        let workshop = &suite.mix.workshop;
        let temporary = workshop.state.join(format!("tmp-{}", 2 * self.job + usize::from(is_own)));
        empty_folder(&temporary)?;
        let mut command = suite.mix.call(self.tree.root(), "mutare_server", "main");
        command.env("MIX_TEST_PARTITION", (self.job + 1).to_string()).env("TMPDIR", temporary);
        let (lane, active) = (workshop.supervisor.lane()?, active(suite, switch));
        let started = Vm::start(lane, command, active, &suite.app_names, suite.start)?;
        self.stamp = self.tree.is_disturbed().then(|| stamp::of_folder(self.tree.root()));
        self.born = switch;
        Ok(started.map(|vm| &*self.vm.insert(vm)))
    }

    /// Makes the VM one that started with no mutant on.
    pub(super) fn warm_up(&mut self, suite: &MixSuite) -> Result<(), LanguageError> {
        if self.vm.is_some() && !matches!(self.born, Switch::On(_)) {
            return Ok(());
        }
        (self.vm, self.born, self.stamp) = (self.parked.take(), Switch::Off, None);
        match self.vm {
            Some(_) => self.tidy(),
            None => self.start_unmutated(suite, Switch::Off).map(drop),
        }
    }

    pub(super) fn has_the_tests_of(&self, suite: &MixSuite) -> bool {
        self.vm.as_ref().is_some_and(|vm| vm.started.tests == suite.tests)
    }

    fn tidy(&self) -> Result<(), LanguageError> {
        if self.tree.is_disturbed() { Ok(self.tree.restore()?) } else { Ok(()) }
    }

    pub(super) fn start_unmutated(
        &mut self,
        suite: &MixSuite,
        switch: Switch,
    ) -> Result<&Vm, LanguageError> {
        let advice = match suite.tests.is_empty() {
            true => "",
            false => {
                "\nit started before; if jobs share a port or a database, tell them apart by \
                 MIX_TEST_PARTITION, or use `--jobs 1`"
            }
        };
        self.start(suite, switch)?.map_err(|failed| {
            let output = String::from_utf8_lossy(&failed.output);
            LanguageError::Red(format!(
                "`mix test` does not get to run them\n{}{advice}",
                output.trim()
            ))
        })
    }

    /// Leaves the tree and the VM as they were before, or else no VM.
    pub(super) fn run(
        &mut self,
        suite: &MixSuite,
        target: &str,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Ran, LanguageError> {
        let mut vm = self.vm.take().expect("a VM was started");
        let mut ran = vm.run(target, active(suite, switch), allowance)?;
        ran.has_fired |= vm.started.has_fired;
        match self.stamp {
            Some(stamp) => ran.is_clean &= stamp == stamp::of_folder(self.tree.root()),
            None if ran.is_clean => self.tidy()?,
            None => {}
        }
        self.vm = (ran.is_clean && !self.leaky.contains(target)).then_some(vm);
        Ok(ran)
    }
}

fn active(suite: &MixSuite, switch: Switch) -> i64 {
    match switch {
        Switch::Probe => -1,
        Switch::Off => 0,
        Switch::On(mutant) => suite.keys[mutant.index()].cast_signed(),
    }
}
