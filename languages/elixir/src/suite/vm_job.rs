//! What one job has to itself: a copy of the project, a partition number and a VM.

use std::collections::HashSet;

use camino::Utf8Path;
use mutare_language::{Allowance, LanguageError, Status, Switch};
use mutare_sandbox::Tree;
use mutare_schema::Ordinal;

use super::MixSuite;
use super::editor::Editor;
use super::protocol::{Request, VmKind};
use super::temporary::Temporary;
use super::vm::{Ran, Vm};
use crate::stamp;

pub(super) struct VmJob {
    pub(super) job: usize,
    tree: Tree,
    /// Opened for the first plain edit.
    editor: Option<Editor>,
    /// Whether the VM is of a plain edit.
    pub(super) is_edited: bool,
    pub(super) vm: Option<Vm>,
    /// The warm VM, while a mutant has one of its own.
    parked: Option<Vm>,
    /// How the switch stood while the VM started.
    pub(super) started_with: Switch,
    /// The tree as the start left it, if the start wrote to it.
    stamp: Option<u64>,
    /// Tests that were found to leave something behind which no check sees.
    pub(super) leaky: HashSet<String>,
    /// The `TMPDIR` of the warm VM, and that of a mutant's own.
    temporaries: [Temporary; 2],
    /// The last mutant that only a run of the whole suite can judge, and whether that has passed.
    pub(super) whole_suite_run: Option<(Ordinal, bool)>,
    /// Whether the last start or compile with a mutant on ran out of time.
    pub(super) was_late: bool,
}

impl VmJob {
    pub(super) fn new(suite: &MixSuite, job: usize) -> Result<Self, LanguageError> {
        let overlay = suite.built.overlay.clone();
        let mut tree = suite.mix.context.mirror.tree(&format!("job-{job}"), overlay)?;
        tree.watch();
        let state = &suite.mix.context.state;
        Ok(Self {
            job,
            tree,
            editor: None,
            is_edited: false,
            vm: None,
            parked: None,
            started_with: Switch::Off,
            stamp: None,
            leaky: HashSet::new(),
            temporaries: [0, 1].map(|it| Temporary::at(state.join(format!("tmp-{job}/{it}")))),
            whole_suite_run: None,
            was_late: false,
        })
    }

    pub(super) fn start(
        &mut self,
        suite: &MixSuite,
        switch: Switch,
    ) -> Result<Result<&Vm, Ran>, LanguageError> {
        let is_own = matches!(switch, Switch::On(_));
        if is_own {
            self.park();
        }
        self.vm = None;
        (self.started_with, self.is_edited, self.stamp) = (switch, false, None);
        self.tidy()?;
        let temporary = &self.temporaries[usize::from(is_own)];
        let server = |root: &Utf8Path| {
            let mut command = suite.mix.call(root, "mutare_server", "main");
            command.env("MIX_TEST_PARTITION", (self.job + 1).to_string());
            command.env("TMPDIR", temporary.emptied()?);
            Ok::<_, LanguageError>(command)
        };
        let edit = if let Switch::On(mutant) = switch { suite.edits.get(&mutant) } else { None };
        let started = if let Some(edit) = edit {
            let open = || Editor::open(suite, self.job, server);
            let editor = self.editor.take().map_or_else(open, Ok)?;
            self.editor.insert(editor).start(suite, edit, server)?
        } else {
            let kind = VmKind::Switched(suite.active(switch));
            Vm::start(suite, self.job, server(self.tree.root())?, kind, suite.start)?
        };
        self.is_edited = edit.is_some();
        self.temporaries[usize::from(is_own)].keep();
        self.stamp = self.tree().is_disturbed().then(|| stamp::of_folder(self.tree().root()));
        Ok(started.map(|vm| &*self.vm.insert(vm)))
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
    pub(super) fn with_the_edit_aside(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<Ran, LanguageError>,
    ) -> Result<Ran, LanguageError> {
        let (started_with, stamp) = (self.started_with, self.stamp);
        let edited = self.vm.take().filter(|vm| !vm.started.holds_ports);
        let ran = work(self)?;
        if edited.is_some() {
            self.park();
            (self.vm, self.started_with, self.is_edited, self.stamp) =
                (edited, started_with, true, stamp);
        }
        Ok(ran)
    }

    /// Keeps the VM if it is a warm one. One that holds a port or a file must let go of it.
    fn park(&mut self) {
        let can_park = !matches!(self.started_with, Switch::On(_)) && self.stamp.is_none();
        if let Some(warm) = self.vm.take().filter(|vm| can_park && !vm.started.holds_ports) {
            self.parked = Some(warm);
        }
    }

    fn tree(&self) -> &Tree {
        self.editor.as_ref().filter(|_| self.is_edited).map_or(&self.tree, |editor| &editor.tree)
    }

    pub(super) fn has_the_tests_of(&self, suite: &MixSuite) -> bool {
        self.vm.as_ref().is_some_and(|vm| vm.started.tests == suite.tests)
    }

    /// Whether an unmutated start left a file anywhere.
    pub(super) fn has_start_written(&self) -> bool {
        self.stamp.is_some() || self.temporaries[0].holds_files()
    }

    fn tidy(&self) -> Result<(), LanguageError> {
        if self.tree().is_disturbed() { Ok(self.tree().restore()?) } else { Ok(()) }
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
    ) -> Result<Ran, LanguageError> {
        let (mut vm, active) = (self.vm.take().expect("a VM was started"), suite.active(switch));
        let mut ran = vm.ask(request, active, allowance)?;
        ran.has_fired |= vm.started.has_fired;
        let temporary = &self.temporaries[usize::from(matches!(self.started_with, Switch::On(_)))];
        let mut is_leaky = false;
        match request {
            Request::Run(target) => is_leaky = self.leaky.contains(target),
            // What a compile writes is meant for the tests, so it cannot just be undone.
            Request::Compile(file) => {
                ran.is_clean &= temporary.is_as_kept();
                ran.is_clean &= self.stamp.is_some() || !self.tree.is_disturbed();
                let key = if ran.status == Status::Passed { active } else { 0 };
                vm.compiled.insert(file.to_owned(), key);
            }
        }
        ran.is_clean = ran.is_clean && temporary.restore();
        match self.stamp {
            Some(stamp) => ran.is_clean &= stamp == stamp::of_folder(self.tree().root()),
            None if ran.is_clean => self.tidy()?,
            None => {}
        }
        self.vm = (ran.is_clean && !is_leaky).then_some(vm);
        Ok(ran)
    }
}
