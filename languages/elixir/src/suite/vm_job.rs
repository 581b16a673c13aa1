//! What one job has to itself: a copy of the project, a partition number and a VM.

use std::collections::HashSet;

use mutare_language::{Allowance, LanguageError, Outcome, Status, Switch};
use mutare_sandbox::{JobDir, TmpDir, folder_stamp};
use mutare_schema::Ordinal;

use super::MixSuite;
use super::edit_dir::{EditDir, MixBackend};
use super::protocol::{Request, VmKind};
use super::vm::{Reply, Vm};
use crate::partition::Slot;

pub(crate) struct VmJob {
    job: usize,
    dir: JobDir,
    /// Opened for the first plain edit.
    edit_dir: Option<EditDir>,
    /// Whether the VM is of a plain edit.
    pub(super) is_edited: bool,
    pub(super) vm: Option<Vm>,
    /// The warm VM, while a mutant has one of its own.
    parked: Option<Vm>,
    /// How the switch stood while the VM started.
    pub(super) started_with: Switch,
    /// The tree as the start left it, if the start wrote to it.
    stamp: Option<u64>,
    /// Test files that were found not to compile twice in one VM.
    pub(super) compiled_once: HashSet<String>,
    /// The `TMPDIR` of the warm VM, and that of a mutant's own.
    tmp_dirs: [TmpDir; 2],
    pub(super) whole_suite_run: Option<WholeSuiteRun>,
    /// Whether the last start or compile with a mutant on ran out of time.
    pub(super) was_late: bool,
    /// Whether the VM of the last test had been restored before it.
    pub(super) was_restored: bool,
}

/// For the last mutant that changed which tests there are, so that no one test can judge it.
#[derive(Clone, Copy)]
pub(super) struct WholeSuiteRun {
    pub(super) mutant: Ordinal,
    pub(super) has_passed: bool,
}

impl VmJob {
    pub(super) fn new(suite: &MixSuite, job: usize) -> Result<Self, LanguageError> {
        let (context, overlay) = (&suite.mix.context, suite.built.overlay.clone());
        let scratch = context.state.join(format!("tmp-{job}"));
        let tmp_dirs = ["0", "1"].map(|it| TmpDir::at(scratch.join(it)));
        let mut dir = JobDir::open(&context.mirror, &format!("job-{job}"), overlay, scratch)?;
        suite.mix.link(&mut dir.tree, &suite.mix.build())?;
        dir.tree.watch();
        Ok(Self {
            job,
            dir,
            tmp_dirs,
            edit_dir: None,
            is_edited: false,
            vm: None,
            parked: None,
            started_with: Switch::Off,
            stamp: None,
            compiled_once: HashSet::new(),
            whole_suite_run: None,
            was_late: false,
            was_restored: false,
        })
    }

    pub(super) fn start(
        &mut self,
        suite: &MixSuite,
        switch: Switch,
    ) -> Result<Result<&Vm, Outcome>, LanguageError> {
        let slot = slot_for(switch);
        if let Slot::Own = slot {
            self.try_two_vms(suite)?;
            self.park(suite);
        }
        self.vm = None;
        (self.started_with, self.is_edited, self.stamp) = (switch, false, None);
        self.tidy()?;
        let tmp = &self.tmp_dirs[slot as usize];
        let edit = if let Switch::On(mutant) = switch { suite.edits.get(&mutant) } else { None };
        let started = if let Some(edit) = edit {
            let open = || EditDir::open(suite, self.job, self.dir.tmp.path(), tmp);
            let edit_dir = self.edit_dir.take().map_or_else(open, Ok)?;
            MixBackend { edit_dir: self.edit_dir.insert(edit_dir), suite, tmp }.start(edit)?
        } else {
            self.start_switched(suite, switch, slot)?
        };
        self.is_edited = edit.is_some();
        self.tmp_dirs[slot as usize].keep();
        let dir = self.dir_in_use();
        self.stamp = dir.tree.is_disturbed().then(|| folder_stamp(dir.root()));
        Ok(started.map(|vm| &*self.vm.insert(vm)))
    }

    fn start_switched(
        &self,
        suite: &MixSuite,
        switch: Switch,
        slot: Slot,
    ) -> Result<Result<Vm, Outcome>, LanguageError> {
        let (mix, kind) = (&suite.mix, VmKind::Switched(suite.active(switch)));
        let mut command = suite.server(self.dir.root(), (self.job, slot), kind, suite.start);
        command.env("TMPDIR", self.tmp_dirs[slot as usize].emptied()?);
        // The paths that are compiled into the code lead to these, which all jobs share.
        let (sources, build) = (mix.context.mirror.tree_base("build"), mix.build());
        let confined = self.dir.process_group(&mix.context.test_supervisor, &[&sources, &build])?;
        Vm::start(confined, command, suite.start)
    }

    /// A VM's sockets and files may be ones that a second VM cannot do without, and may be mere
    /// connections to a database. The first job that has a use for two VMs finds out.
    fn try_two_vms(&mut self, suite: &MixSuite) -> Result<(), LanguageError> {
        let is_holding = |vm: &Vm| vm.started.holds_ports;
        if !self.is_warm() || !self.vm.as_ref().is_some_and(is_holding) {
            return Ok(());
        }
        let mut known = suite.lessons.has_room_for_two.lock();
        if known.is_none() {
            let has_passed = match self.start_switched(suite, Switch::Off, Slot::Own)? {
                Ok(mut second) => {
                    let whole = suite.prepare_whole(&mut second);
                    second.ask(Request::Run("*"), 0, whole)?.outcome.status == Status::Passed
                }
                Err(_) => false,
            };
            if !has_passed {
                tracing::info!("the tests fail beside a second VM, so a job keeps only one");
            }
            *known = Some(has_passed);
        }
        Ok(())
    }

    fn is_warm(&self) -> bool {
        !matches!(self.started_with, Switch::On(_)) && self.stamp.is_none()
    }

    /// Makes the VM one that started with no mutant on.
    pub(super) fn warm_up(&mut self, suite: &MixSuite) -> Result<(), LanguageError> {
        if self.vm.is_some() && !matches!(self.started_with, Switch::On(_)) {
            return Ok(());
        }
        self.vm = self.parked.take();
        (self.started_with, self.is_edited, self.stamp) = (Switch::Off, false, None);
        match self.vm {
            Some(_) => self.tidy(),
            None => self.start_unmutated(suite, Switch::Off).map(drop),
        }
    }

    /// Does `work`, which needs a warm VM, and keeps the VM of a plain edit for afterwards.
    pub(super) fn keeping_the_edit(
        &mut self,
        suite: &MixSuite,
        work: impl FnOnce(&mut Self) -> Result<Outcome, LanguageError>,
    ) -> Result<Outcome, LanguageError> {
        let (started_with, stamp) = (self.started_with, self.stamp);
        let edited = self.vm.take().filter(|vm| suite.lessons.may_keep(vm));
        let reply = work(self)?;
        if edited.is_some() {
            self.park(suite);
            (self.vm, self.started_with, self.is_edited, self.stamp) =
                (edited, started_with, true, stamp);
        }
        Ok(reply)
    }

    /// Keeps the VM if it is a warm one, and in no other's way.
    fn park(&mut self, suite: &MixSuite) {
        let is_warm = self.is_warm();
        if let Some(warm) = self.vm.take().filter(|vm| is_warm && suite.lessons.may_keep(vm)) {
            self.parked = Some(warm);
        }
    }

    fn dir_in_use(&self) -> &JobDir {
        self.edit_dir
            .as_ref()
            .filter(|_| self.is_edited)
            .map_or(&self.dir, |edit_dir| &edit_dir.dir)
    }

    pub(super) fn has_the_tests_of(&self, suite: &MixSuite) -> bool {
        self.vm.as_ref().is_some_and(|vm| vm.started.tests == suite.tests)
    }

    /// Whether an unmutated start left a file anywhere.
    pub(super) fn has_start_written(&self) -> bool {
        self.stamp.is_some() || self.tmp_dirs[0].keeps_files()
    }

    fn tidy(&self) -> Result<(), LanguageError> {
        Ok(self.dir_in_use().restore_tree()?)
    }

    pub(super) fn start_unmutated(
        &mut self,
        suite: &MixSuite,
        switch: Switch,
    ) -> Result<&Vm, LanguageError> {
        self.start(suite, switch)?.map_err(|failed| suite.refusal(&failed))
    }

    /// Leaves the files and the VM as they were before, or else no VM.
    pub(super) fn ask(
        &mut self,
        suite: &MixSuite,
        request: Request,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Reply, LanguageError> {
        let (mut vm, active) = (self.vm.take().expect("a VM was started"), suite.active(switch));
        if !suite.lessons.may_restore() {
            vm.stop_restoring();
        }
        self.was_restored = vm.was_restored;
        let mut reply = vm.ask(request, active, allowance)?;
        reply.outcome.has_fired |= vm.started.has_fired;
        let tmp = &self.tmp_dirs[slot_for(self.started_with) as usize];
        let (Request::Run(target) | Request::Compile(target)) = request;
        let mut spoil = |is_spoiled: bool, why: &str| {
            reply.spoiled = reply.spoiled.take().or(is_spoiled.then(|| why.to_owned()));
        };
        // What a compile writes is meant for the tests, so it cannot just be undone.
        if let Request::Compile(file) = request {
            let is_disturbed = self.stamp.is_none() && self.dir.tree.is_disturbed();
            spoil(!tmp.is_as_kept() || is_disturbed, "wrote a file as it compiled");
            let has_passed = reply.outcome.status == Status::Passed;
            vm.compiled.insert(file.to_owned(), if has_passed { switch } else { Switch::Off });
        }
        let is_leaky = matches!(request, Request::Run(_)) && suite.lessons.is_leaky(target);
        spoil(is_leaky, "leaves something behind that mutare cannot see");
        spoil(!tmp.restore(), "changed what the start left in TMPDIR");
        let has_changed = |stamp| stamp != folder_stamp(self.dir_in_use().root());
        spoil(
            self.stamp.is_some_and(has_changed),
            "changed a file after the start had written one",
        );
        match &reply.spoiled {
            Some(why) => tracing::debug!("a VM is replaced, since `{target}` {why}"),
            None if self.stamp.is_some() => self.vm = Some(vm),
            None => {
                self.tidy()?;
                self.vm = Some(vm);
            }
        }
        Ok(reply)
    }
}

/// For a VM that starts with the switch so.
fn slot_for(switch: Switch) -> Slot {
    if let Switch::On(_) = switch { Slot::Own } else { Slot::Warm }
}
