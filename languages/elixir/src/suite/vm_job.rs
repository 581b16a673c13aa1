//! What one job has to itself: a copy of the project, a partition number and its VMs.

use std::collections::HashSet;

use mutare_language::{Allowance, LanguageError, Outcome, Status, Switch};
use mutare_sandbox::{JobDir, Reader, TmpDir, folder_stamp};
use mutare_schema::{Mutant, Ordinal};

use super::MixSuite;
use super::edit_dir::{EditDir, MixBackend};
use super::protocol::{Request, Source};
use super::vm::{Phase, Reply, Vm};
use crate::partition::Slot;

pub(crate) struct VmJob {
    job: usize,
    dir: JobDir,
    /// Opened for the first plain edit.
    edit_dir: Option<EditDir>,
    /// The VM in use.
    pub(super) vm: Option<Vm>,
    /// The metamutant's VM, running or stopped, while another is in use.
    parked: Option<Vm>,
    /// The tree as the start left it, if the start wrote to it.
    stamp: Option<u64>,
    /// Test files that were found not to compile twice in one VM.
    pub(super) compiled_once: HashSet<String>,
    /// The `TMPDIR` of the warm VM, and that of a mutant's own.
    tmp_dirs: [TmpDir; 2],
    /// The last mutant that a restart could not judge.
    pub(super) needs_a_new_vm: Option<Ordinal>,
    pub(super) whole_suite_run: Option<WholeSuiteRun>,
    /// Whether the last start or compile with a mutant on ran out of time.
    pub(super) was_late: bool,
    /// Whether the VM of the last test had been restored before it.
    pub(super) was_restored: bool,
    pub(super) was_restarted: bool,
}

/// For the last mutant that changed which tests there are, so that no one test can judge it.
#[derive(Clone, Copy)]
pub(super) struct WholeSuiteRun {
    pub(super) mutant: Ordinal,
    pub(super) has_passed: bool,
}

/// What a restart runs.
#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Metamutant,
    Unedited,
    Edited(&'a Mutant),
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
            vm: None,
            parked: None,
            stamp: None,
            compiled_once: HashSet::new(),
            needs_a_new_vm: None,
            whole_suite_run: None,
            was_late: false,
            was_restored: false,
            was_restarted: false,
        })
    }

    /// Starts the project in a new VM.
    pub(super) fn start(
        &mut self,
        suite: &MixSuite,
        switch: Switch,
    ) -> Result<Result<&Vm, Outcome>, LanguageError> {
        let slot = if let Switch::On(_) = switch { Slot::Own } else { Slot::Warm };
        if let Slot::Own = slot {
            self.try_two_vms(suite)?;
        }
        self.put_away(suite)?;
        if let Slot::Warm = slot {
            self.parked = None;
        }
        let started = match suite.edit_of(switch) {
            Some(edit) => self.edit_backend(suite)?.start(edit, suite.setting(switch))?,
            None => {
                self.dir.restore_tree()?;
                self.start_metamutant(suite, switch, slot)?
            }
        };
        Ok(started.map(|vm| self.put_to_use(vm)))
    }

    fn start_metamutant(
        &self,
        suite: &MixSuite,
        switch: Switch,
        slot: Slot,
    ) -> Result<Result<Vm, Outcome>, LanguageError> {
        let (mix, source) = (&suite.mix, Source::Metamutant);
        let mut command = suite.server(self.dir.root(), (self.job, slot), source, switch);
        command.env("TMPDIR", self.tmp_dirs[slot as usize].emptied()?);
        // The paths that are compiled into the code lead to these, which all jobs share.
        let (sources, build) = (mix.context.mirror.tree_base("build"), mix.build());
        let confined = self.dir.process_group(&mix.context.test_supervisor, &[&sources, &build])?;
        Vm::start(confined, (command, source), suite.setting(switch), suite.start)
    }

    /// Starts the project in a VM that has run it before. `None` if there can be no such VM.
    pub(super) fn restart(
        &mut self,
        suite: &MixSuite,
        code: Code,
        switch: Switch,
    ) -> Result<Option<Result<(), Outcome>>, LanguageError> {
        self.put_away(suite)?;
        let ready = match code {
            Code::Metamutant => self.stopped_metamutant(suite)?,
            Code::Unedited => self.edit_backend(suite)?.stopped_vm(None)?,
            Code::Edited(mutant) => self.edit_backend(suite)?.stopped_vm(Some(mutant))?,
        };
        let Some((mut vm, allowance)) = ready else { return Ok(None) };
        self.tmp_dirs[slot_of(&vm) as usize].emptied()?;
        let kept = suite.early.files.keys().filter(|file| self.keeps(suite, file));
        let started = vm.restart(suite.setting(switch), kept, allowance)?;
        // Now, before a test can write to it.
        if let (Code::Edited(edit), true) = (code, vm.started.has_fired) {
            self.edit_backend(suite)?.keep_the_build(edit)?;
        }
        self.put_to_use(vm);
        Ok(Some(started))
    }

    fn stopped_metamutant(
        &mut self,
        suite: &MixSuite,
    ) -> Result<Option<(Vm, Allowance)>, LanguageError> {
        let mut vm = self.parked.take().map(|vm| vm.stopped(suite.start)).transpose()?.flatten();
        if vm.is_none() {
            self.start_unmutated(suite, Switch::Off)?;
            vm = self.vm.take().expect("it has just started").stopped(suite.start)?;
        }
        self.dir.restore_tree()?;
        Ok(suite.lessons.note_a_stop(vm).map(|vm| (vm, suite.start)))
    }

    /// Whether a restart leaves the test file as it was first compiled.
    pub(super) fn keeps(&self, suite: &MixSuite, file: &str) -> bool {
        suite.early.files.contains_key(file) && !self.compiled_once.contains(file)
    }

    fn edit_backend<'a>(
        &'a mut self,
        suite: &'a MixSuite,
    ) -> Result<MixBackend<'a>, LanguageError> {
        let tmp = &self.tmp_dirs[Slot::Own as usize];
        let open = || EditDir::open(suite, self.job, self.dir.tmp.path(), tmp);
        let edit_dir = self.edit_dir.take().map_or_else(open, Ok)?;
        Ok(MixBackend { edit_dir: self.edit_dir.insert(edit_dir), suite, tmp })
    }

    fn put_to_use(&mut self, vm: Vm) -> &Vm {
        self.tmp_dirs[slot_of(&vm) as usize].keep();
        let dir = self.dir_of(&vm);
        self.stamp = dir.tree.is_disturbed().then(|| folder_stamp(dir.root()));
        self.vm.insert(vm)
    }

    /// Keeps the VM for later: as it is if it is warm and in no other's way, or else stopped.
    fn put_away(&mut self, suite: &MixSuite) -> Result<(), LanguageError> {
        let (stamp, Some(vm)) = (self.stamp.take(), self.vm.take()) else { return Ok(()) };
        let kept = match vm.is_warm() && stamp.is_none() && suite.lessons.may_keep(&vm) {
            true => Some(vm),
            false if suite.may_restart() => vm.stopped(suite.start)?,
            false => None,
        };
        match (kept, &mut self.edit_dir) {
            (Some(vm), Some(edit_dir)) if vm.source == Source::Plain => edit_dir.vm = Some(vm),
            (Some(vm), _) => self.parked = Some(vm),
            (None, _) => {}
        }
        Ok(())
    }

    pub(super) fn doubt_that_it_compiles_twice(&mut self, file: &str) {
        let of_edits = self.edit_dir.iter_mut().flat_map(|edit_dir| &mut edit_dir.vm);
        for vm in self.vm.iter_mut().chain(&mut self.parked).chain(of_edits) {
            vm.repeatable.remove(file);
        }
    }

    /// For when any of them may be to blame for a failure.
    pub(super) fn drop_the_vms(&mut self) {
        (self.vm, self.parked) = (None, None);
        self.edit_dir.iter_mut().for_each(|edit_dir| edit_dir.vm = None);
    }

    /// A VM's sockets and files may be ones that a second VM cannot do without, and may be mere
    /// connections to a database. The first job that has a use for two VMs finds out.
    fn try_two_vms(&mut self, suite: &MixSuite) -> Result<(), LanguageError> {
        let is_holding = |vm: &Vm| vm.is_warm() && vm.started.holds_ports;
        if suite.may_restart() || self.stamp.is_some() || !self.vm.as_ref().is_some_and(is_holding)
        {
            return Ok(());
        }
        let mut known = suite.lessons.has_room_for_two.lock();
        if known.is_none() {
            let has_passed = match self.start_metamutant(suite, Switch::Off, Slot::Own)? {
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

    /// Makes the VM one in which the metamutant started with no mutant on.
    pub(super) fn warm_up(&mut self, suite: &MixSuite) -> Result<(), LanguageError> {
        if self.vm.as_ref().is_some_and(Vm::is_warm) {
            return Ok(());
        }
        self.put_away(suite)?;
        if let Some(warm) = self.parked.take_if(|vm| vm.is_warm()) {
            self.vm = Some(warm);
            return Ok(self.dir.restore_tree()?);
        }
        if self.parked.is_some() && suite.may_restart() {
            match self.restart(suite, Code::Metamutant, Switch::Off)? {
                Some(Ok(())) if self.has_the_tests_of(suite) => return Ok(()),
                Some(_) => suite.lessons.note_a_bad_restart("does not start as it did"),
                None => {}
            }
        }
        self.start_unmutated(suite, Switch::Off).map(drop)
    }

    /// Does `work`, which needs a warm VM, and keeps the VM of a plain edit for afterwards.
    pub(super) fn keeping_the_edit(
        &mut self,
        suite: &MixSuite,
        work: impl FnOnce(&mut Self) -> Result<Outcome, LanguageError>,
    ) -> Result<Outcome, LanguageError> {
        let stamp = self.stamp;
        let edited = self.vm.take_if(|vm| suite.lessons.may_keep(vm));
        let reply = work(self)?;
        if edited.is_some() {
            self.put_away(suite)?;
            (self.vm, self.stamp) = (edited, stamp);
        }
        Ok(reply)
    }

    fn dir_of(&self, vm: &Vm) -> &JobDir {
        let edit_dir = self.edit_dir.as_ref().filter(|_| vm.source == Source::Plain);
        edit_dir.map_or(&self.dir, |edit_dir| &edit_dir.dir)
    }

    /// Whether the project is running, and has started with the switch so.
    pub(super) fn runs_with(&self, switch: Switch) -> bool {
        self.vm.as_ref().is_some_and(|vm| vm.phase == Phase::Running(switch))
    }

    pub(super) fn has_the_tests_of(&self, suite: &MixSuite) -> bool {
        self.vm.as_ref().is_some_and(|vm| vm.started.tests == suite.tests)
    }

    /// Whether an unmutated start left a file anywhere.
    pub(super) fn has_start_written(&self) -> bool {
        self.stamp.is_some() || self.tmp_dirs[0].keeps_files()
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
        (self.was_restored, self.was_restarted) = (vm.was_restored, vm.was_restarted);
        let reader = if let Request::Compile(_) = request { Reader::Build } else { Reader::Tests };
        self.dir_of(&vm).tree.set_reader(reader);
        let mut reply = vm.ask(request, active, allowance)?;
        self.dir_of(&vm).tree.set_reader(Reader::Build);
        reply.outcome.has_fired |= vm.started.has_fired;
        let tmp = &self.tmp_dirs[slot_of(&vm) as usize];
        let target = request.target();
        let mut spoil = |is_spoiled: bool, why: &str| {
            reply.spoiled = reply.spoiled.take().or(is_spoiled.then(|| why.to_owned()));
        };
        // What a compile writes is meant for the tests, so it cannot just be undone.
        if let Request::Compile(file) = request {
            let is_disturbed = self.stamp.is_none() && self.dir_of(&vm).tree.is_disturbed();
            spoil(!tmp.is_as_kept() || is_disturbed, "wrote a file as it compiled");
            let has_passed = reply.outcome.status == Status::Passed;
            vm.compiled.insert(file.to_owned(), if has_passed { switch } else { Switch::Off });
        }
        let is_leaky = matches!(request, Request::Run(_)) && suite.lessons.is_leaky(target);
        spoil(is_leaky, "leaves something behind that mutare cannot see");
        spoil(!tmp.restore(), "changed what the start left in TMPDIR");
        let has_changed = |stamp| stamp != folder_stamp(self.dir_of(&vm).root());
        spoil(
            self.stamp.is_some_and(has_changed),
            "changed a file after the start had written one",
        );
        if let (Request::Compile(file), Switch::Off, None) = (request, switch, &reply.spoiled)
            && reply.outcome.status == Status::Passed
        {
            vm.repeatable.insert(file.to_owned());
        }
        if reply.spoiled.is_none() && self.stamp.is_none() {
            self.dir_of(&vm).restore_tree()?;
        }
        let Some(why) = &reply.spoiled else {
            self.vm = Some(vm);
            return Ok(reply);
        };
        let is_a_restart_enough = vm.is_reusable && vm.phase != Phase::Lost && !is_leaky;
        if is_a_restart_enough && suite.may_restart() {
            tracing::debug!("the project is stopped, since `{target}` {why}");
            vm.phase = Phase::Spoiled;
            self.vm = Some(vm);
            self.put_away(suite)?;
        } else {
            tracing::debug!("a VM is replaced, since `{target}` {why}");
        }
        Ok(reply)
    }
}

fn slot_of(vm: &Vm) -> Slot {
    if vm.source == Source::Metamutant && vm.is_reusable { Slot::Warm } else { Slot::Own }
}
