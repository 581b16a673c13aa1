//! One VM: starting and stopping the project in it, and asking it to run tests.

use std::collections::{HashMap, HashSet};
use std::process::Command;
use std::time::{Duration, Instant};

use mutare_language::{Allowance, LanguageError, Outcome, Status, Switch, tool};
use mutare_sandbox::{Accesses, Conditions, End, Log, ProcessGroup, Received, Session};
use mutare_schema::{Cause, Marks, Ordinal};

use super::protocol::{
    Checked, Done, Event, FileHits, Request, STOP, STOP_RESTORING, Source, Test, keeping,
    leaving_out, starting,
};

/// How long ExUnit gets to end a test that is out of time, which saves starting another VM.
const GRACE: Duration = Duration::from_secs(2);
/// How long a VM gets to put back what a test changed.
const CHECK_TIME: Duration = Duration::from_secs(20);
/// How long a program gets to end once its port is closed.
const EXIT_TIME: Duration = Duration::from_millis(300);
const LEFT_A_PROGRAM: &str = "left a program running";

pub(super) struct Vm {
    session: Session,
    pub(super) source: Source,
    pub(super) phase: Phase,
    /// How many process groups there were before any start, and after the last.
    groups: [usize; 2],
    /// The files and services that the VM's start and its compiles used, until an outcome takes them over.
    at_start: Option<Box<Accesses>>,
    pub(super) started: StartLog,
    /// Whether its first start had no mutant on, so that later ones can take over its test files.
    pub(super) is_reusable: bool,
    pub(super) was_restarted: bool,
    /// The test files that were compiled again, each with the switch that its code now reflects.
    pub(super) compiled: HashMap<String, Switch>,
    /// The test files that were seen to compile a second time with no mutant on.
    pub(super) repeatable: HashSet<String>,
    /// Whether what its processes or tables hold has been put back after a test.
    pub(super) was_restored: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// The project has started with the switch so.
    Running(Switch),
    /// The start has failed, or a test has changed what only a stop can undo.
    Spoiled,
    Stopped,
    /// The VM has ended, or is in a state that cannot be undone.
    Lost,
}

/// A switch, and the number that `:mutare_runtime.switch/2` takes for it.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub(super) switch: Switch,
    pub(super) active: i64,
}

#[derive(Clone, Default)]
pub(super) struct StartLog {
    pub(super) tests: Vec<Test>,
    /// What was reached while each app started and its tests loaded.
    pub(super) hits: Vec<(String, String)>,
    /// What was reached, besides that, in test files that can be compiled again on their own.
    pub(super) files: Vec<FileHits>,
    pub(super) entered: Marks,
    /// Whether the VM keeps a socket, a file or a program open.
    pub(super) holds_ports: bool,
    pub(super) has_fired: bool,
    pub(super) may_differ_in_a_new_vm: bool,
    pub(super) steps: u64,
    pub(super) elapsed: Duration,
}

/// A VM's answer to a request.
#[derive(Default)]
pub(super) struct Reply {
    pub(super) outcome: Outcome,
    /// As in [`Done`].
    pub(super) hits: Vec<String>,
    /// Those of this request alone.
    pub(super) entered: Option<Marks>,
    pub(super) lenders: Vec<String>,
    /// Why the VM cannot be used again, as the words that follow a test's name.
    pub(super) spoiled: Option<String>,
}

impl Vm {
    /// Starts the project in a new VM. If that fails, its outcome stands for that of any test.
    pub(super) fn start(
        mut process_group: ProcessGroup,
        (command, source): (Command, Source),
        setting: Setting,
        allowance: Allowance,
    ) -> Result<Result<Self, Outcome>, LanguageError> {
        let since = Instant::now();
        tracing::debug!("starting a VM");
        process_group.set_conditions(start_conditions())?;
        let mut vm = Self {
            session: process_group.spawn_session(command)?,
            source,
            phase: Phase::Stopped,
            groups: [0; 2],
            at_start: None,
            started: StartLog::default(),
            is_reusable: !matches!(setting.switch, Switch::On(_)),
            was_restarted: false,
            compiled: HashMap::new(),
            repeatable: HashSet::new(),
            was_restored: false,
        };
        match vm.session.read_line(allowance.limits(), since)? {
            Received::Line(line) if matches!(Event::read(&line), Some(Event::Checked(_))) => {
                vm.groups[0] = vm.session.count_groups();
                Ok(vm.start_the_project(setting, allowance, since)?.map(|()| vm))
            }
            Received::Line(line) => Err(garbled(&line)),
            Received::End(end) => Ok(Err(vm.failure(status_of(end), since)?)),
        }
    }

    /// For a VM that is stopped.
    pub(super) fn restart<'a>(
        &mut self,
        setting: Setting,
        kept_files: impl Iterator<Item = &'a String>,
        allowance: Allowance,
    ) -> Result<Result<(), Outcome>, LanguageError> {
        tracing::debug!("starting the project again");
        self.was_restarted = true;
        self.session.process_group().set_conditions(start_conditions())?;
        kept_files.for_each(|file| self.session.write_line(&keeping(file)));
        self.start_the_project(setting, allowance, Instant::now())
    }

    fn start_the_project(
        &mut self,
        Setting { switch, active }: Setting,
        allowance: Allowance,
        since: Instant,
    ) -> Result<Result<(), Outcome>, LanguageError> {
        self.session.write_line(&starting(active, allowance));
        (self.phase, self.started) = (Phase::Lost, StartLog::default());
        let mut is_compiling = false;
        let status = loop {
            let line = match self.session.read_line(allowance.limits(), since)? {
                Received::Line(line) => line,
                Received::End(end) => break status_of(end),
            };
            let started = &mut self.started;
            match Event::read(&line) {
                Some(Event::Compiling) => is_compiling = true,
                Some(Event::Fired) => (is_compiling, started.has_fired) = (false, true),
                Some(Event::Overrun) => break Status::Failed(Cause::Steps),
                Some(Event::Started { app, record }) => started.hits.push((app, record)),
                Some(Event::Compiled(file)) => started.files.push(file),
                Some(Event::Entered(marks)) => started.entered = marks,
                Some(Event::Test(test)) => started.tests.push(test),
                Some(Event::Preloaded) => started.may_differ_in_a_new_vm = true,
                Some(Event::Failed) => {
                    self.phase = Phase::Spoiled;
                    break Status::Failed(Cause::Crashed);
                }
                Some(Event::Ready { steps, holds_ports }) => {
                    (started.steps, started.holds_ports) = (steps, holds_ports);
                    (started.elapsed, self.phase) = (since.elapsed(), Phase::Running(switch));
                    self.session.take_output()?;
                    self.groups[1] = self.session.count_groups();
                    self.at_start = Some(self.session.process_group().accesses()?.into());
                    return Ok(Ok(()));
                }
                Some(Event::Done(_) | Event::Checked(_) | Event::Lends(_)) | None => {
                    return Err(garbled(&line));
                }
            }
        };
        // A build that never ends has not compiled the edit either.
        let is_unviable = is_compiling && matches!(status, Status::Failed(_));
        Ok(Err(self.failure(if is_unviable { Status::Unviable } else { status }, since)?))
    }

    fn failure(&mut self, status: Status, since: Instant) -> Result<Outcome, LanguageError> {
        let output = tool::text(&self.session.take_output()?);
        if tool::machine_fault(&output).is_some() {
            return Err(LanguageError::Tool { tool: "elixir".to_owned(), output });
        }
        let (has_fired, elapsed, at_start) =
            (self.started.has_fired, since.elapsed(), self.session.process_group().accesses()?);
        // A start has a budget of its own, so no test's would let it pass.
        let steps = if status == Status::Failed(Cause::Steps) { u64::MAX } else { 0 };
        let accesses = Accesses { refused: at_start.refused.clone(), ..Accesses::default() };
        let at_start = Some(at_start.into());
        Ok(Outcome { has_fired, steps, elapsed, output, accesses, at_start, ..Outcome::of(status) })
    }

    /// Undoes the start. `None` if the VM is not then as it was before its first.
    pub(super) fn stopped(mut self, allowance: Allowance) -> Result<Option<Self>, LanguageError> {
        match self.phase {
            Phase::Stopped => return Ok(Some(self)),
            Phase::Running(_) | Phase::Spoiled if self.is_reusable => {}
            _ => return Ok(None),
        }
        self.session.write_line(STOP);
        let mut spoiled = self.await_the_check(allowance)?;
        let since = Instant::now();
        while spoiled.is_none() && self.session.count_groups() > self.groups[0] {
            std::thread::sleep(EXIT_TIME / 30);
            spoiled = (since.elapsed() > EXIT_TIME).then(|| LEFT_A_PROGRAM.to_owned());
        }
        if let Some(why) = &spoiled {
            tracing::debug!("a VM is replaced, since the project's start {why}");
        }
        (self.phase, self.was_restored) = (Phase::Stopped, false);
        Ok(spoiled.is_none().then_some(self))
    }

    /// The mutant that the project has started with.
    pub(super) fn mutant(&self) -> Option<Ordinal> {
        if let Phase::Running(Switch::On(mutant)) = self.phase { Some(mutant) } else { None }
    }

    /// Whether the metamutant has started with no mutant on.
    pub(super) fn is_warm(&self) -> bool {
        self.source == Source::Metamutant
            && matches!(self.phase, Phase::Running(_))
            && self.mutant().is_none()
    }

    pub(super) fn stop_restoring(&mut self) {
        self.session.write_line(STOP_RESTORING);
    }

    pub(super) fn leave_out(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        for test in self.started.tests.iter().filter(|test| is_unwanted(&test.name)) {
            self.session.write_line(&leaving_out(test));
        }
    }

    pub(super) fn ask(
        &mut self,
        request: Request,
        active: i64,
        allowance: Allowance,
    ) -> Result<Reply, LanguageError> {
        let since = Instant::now();
        self.session.process_group().set_conditions(allowance.conditions)?;
        self.session.write_line(&request.line(active, allowance));
        let allowance = Allowance { time: allowance.time.saturating_add(GRACE), ..allowance };
        let (mut has_fired, mut has_overrun) = (false, false);
        let (mut entered, mut lenders) = (None, Vec::new());
        let done = loop {
            let line = match self.session.read_line(allowance.limits(), since)? {
                Received::Line(line) => line,
                Received::End(end) => break Err(end),
            };
            match Event::read(&line) {
                Some(Event::Fired) => has_fired = true,
                Some(Event::Overrun) => has_overrun = true,
                Some(Event::Entered(marks)) => entered = Some(marks),
                Some(Event::Lends(file)) => lenders.push(file),
                Some(Event::Done(done)) => break Ok(done),
                _ => return Err(garbled(&line)),
            }
        };
        // The VM reads variables from a copy of its own, so the log has only those of its runtime.
        let mut accesses =
            Accesses { variables: [].into(), ..self.session.process_group().accesses()? };
        let has_failed = !matches!(done, Ok(Done { status: Status::Passed, .. }));
        let is_a_result = matches!(request, Request::Run(_)) || has_failed;
        if let Request::Compile(_) = request {
            self.at_start.get_or_insert_default().add(std::mem::take(&mut accesses));
        }
        let at_start = self.at_start.take_if(|_| is_a_result);
        let (elapsed, output) = (since.elapsed(), tool::text(&self.session.take_output()?));
        let mut spoiled = match done {
            Ok(_) => self.await_the_check(allowance)?,
            Err(_) => {
                self.phase = Phase::Lost;
                Some("ended it, or had to be stopped".to_owned())
            }
        };
        let Done { status, steps, hits, failure } =
            done.unwrap_or_else(|end| Done::never(status_of(end)));
        // A test that was stopped has had no chance to end the programs that it started.
        if (has_overrun || status == Status::Failed(Cause::Time))
            && spoiled.is_none()
            && self.session.count_groups() > self.groups[1]
        {
            spoiled = Some(LEFT_A_PROGRAM.to_owned());
        }
        let status = if has_overrun { Status::Failed(Cause::Steps) } else { status };
        let (output, ended) =
            ([output, failure].join("\n").trim_start().to_owned(), Outcome::of(status));
        let outcome = Outcome { has_fired, steps, elapsed, output, accesses, at_start, ..ended };
        Ok(Reply { outcome, hits, entered, lenders, spoiled })
    }

    /// Gives why the VM cannot be used again, if it cannot.
    fn await_the_check(&mut self, allowance: Allowance) -> Result<Option<String>, LanguageError> {
        let (limits, since) =
            (Allowance { time: CHECK_TIME, ..allowance }.limits(), Instant::now());
        let checked = loop {
            match self.session.read_line(limits, since)? {
                Received::Line(line) => match Event::read(&line) {
                    Some(Event::Checked(checked)) => break checked,
                    // A process that the test left had not yet got to say so.
                    Some(Event::Fired | Event::Overrun) => {}
                    _ => return Err(garbled(&line)),
                },
                Received::End(_) => {
                    self.phase = Phase::Lost;
                    break Checked::Changed("what could not be put back".into());
                }
            }
        };
        let output = tool::text(&self.session.take_output()?);
        self.was_restored |= matches!(checked, Checked::Restored);
        let Checked::Changed(what) = checked else { return Ok(None) };
        tracing::trace!("{output}");
        Ok(Some(format!("changed {what}")))
    }
}

/// Mix goes by the times of files, so the date is real until a test runs.
fn start_conditions() -> Conditions {
    Conditions { log: Log::Full, ..Conditions::default() }
}

fn status_of(end: End) -> Status {
    Status::of_stopped(end).unwrap_or(Status::Failed(Cause::Crashed))
}

fn garbled(line: &str) -> LanguageError {
    LanguageError::Tool { tool: "elixir".to_owned(), output: format!("the VM answered {line:?}") }
}
