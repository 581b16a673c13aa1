//! One VM: starting it, and asking it to run tests.

use std::collections::HashMap;
use std::process::Command;
use std::time::{Duration, Instant};

use mutare_language::{Allowance, LanguageError, Outcome, Status, Switch, tool};
use mutare_sandbox::{Accesses, Conditions, End, ProcessGroup, Received, Session};
use mutare_schema::Cause;

use super::protocol::{Checked, Done, Event, FileHits, Request, STOP_RESTORING, Test, leaving_out};

/// How long ExUnit gets to end a test that is out of time, which saves starting another VM.
const GRACE: Duration = Duration::from_secs(2);
/// How long a VM gets to put back what a test changed.
const CHECK_TIME: Duration = Duration::from_secs(20);

pub(super) struct Vm {
    session: Session,
    /// How many process groups the start left running.
    groups: usize,
    /// The files and services that the VM's start used, until a logged run takes them over.
    at_start: Accesses,
    pub(super) started: StartLog,
    /// The test files that were compiled again, each with the switch that its code now reflects.
    pub(super) compiled: HashMap<String, Switch>,
    /// Whether what its processes or tables hold has been put back after a test.
    pub(super) was_restored: bool,
}

#[derive(Clone, Default)]
pub(super) struct StartLog {
    pub(super) tests: Vec<Test>,
    /// What was reached while each app started and its tests loaded.
    pub(super) hits: Vec<(String, String)>,
    /// What was reached, besides that, in test files that can be compiled again on their own.
    pub(super) files: Vec<FileHits>,
    /// Whether the VM keeps a socket, a file or a program open.
    pub(super) holds_ports: bool,
    pub(super) has_fired: bool,
    pub(super) steps: u64,
    pub(super) elapsed: Duration,
}

/// A VM's answer to a request.
#[derive(Default)]
pub(super) struct Reply {
    pub(super) outcome: Outcome,
    /// As in [`Done`].
    pub(super) hits: Vec<String>,
    /// Why the VM cannot be used again, as the words that follow a test's name.
    pub(super) spoiled: Option<String>,
}

impl Vm {
    /// If the start fails, its outcome stands for that of any test.
    pub(super) fn start(
        mut process_group: ProcessGroup,
        command: Command,
        allowance: Allowance,
    ) -> Result<Result<Self, Outcome>, LanguageError> {
        let since = Instant::now();
        tracing::debug!("starting a VM");
        // Mix goes by the times of files, so the date is real until a test runs.
        process_group.set_conditions(Conditions { is_logged: true, ..Conditions::default() })?;
        let (mut session, mut started) =
            (process_group.spawn_session(command)?, StartLog::default());
        let mut is_compiling = false;
        let status = loop {
            let line = match session.read_line(allowance.limits(), since)? {
                Received::Line(line) => line,
                Received::End(end) => break status_of(end),
            };
            match Event::read(&line) {
                Some(Event::Compiling) => is_compiling = true,
                Some(Event::Fired) => (is_compiling, started.has_fired) = (false, true),
                Some(Event::Overrun) => break Status::Failed(Cause::Steps),
                Some(Event::Started { app, record }) => started.hits.push((app, record)),
                Some(Event::Compiled(file)) => started.files.push(file),
                Some(Event::Test(test)) => started.tests.push(test),
                Some(Event::Ready { steps, holds_ports }) => {
                    let started =
                        StartLog { steps, holds_ports, elapsed: since.elapsed(), ..started };
                    session.take_output()?;
                    let (groups, compiled) = (session.count_groups(), HashMap::new());
                    let at_start = session.process_group().accesses()?;
                    return Ok(Ok(Self {
                        session,
                        at_start,
                        groups,
                        started,
                        compiled,
                        was_restored: false,
                    }));
                }
                Some(Event::Done(_) | Event::Checked(_)) | None => return Err(garbled(&line)),
            }
        };
        let output = tool::text(&session.take_output()?);
        if tool::machine_fault(&output).is_some() {
            return Err(LanguageError::Tool { tool: "elixir".to_owned(), output });
        }
        let status = match status {
            // A build that never ends has not compiled the edit either.
            Status::Failed(_) if is_compiling => Status::Unviable,
            status => status,
        };
        let (has_fired, elapsed, accesses) =
            (started.has_fired, since.elapsed(), session.process_group().accesses()?);
        Ok(Err(Outcome { has_fired, elapsed, output, accesses, ..Outcome::of(status) }))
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
        let done = loop {
            let line = match self.session.read_line(allowance.limits(), since)? {
                Received::Line(line) => line,
                Received::End(end) => break Err(end),
            };
            match Event::read(&line) {
                Some(Event::Fired) => has_fired = true,
                Some(Event::Overrun) => has_overrun = true,
                Some(Event::Done(done)) => break Ok(done),
                _ => return Err(garbled(&line)),
            }
        };
        // The VM reads variables from a copy of its own, so the log has only those of its runtime.
        let mut accesses =
            Accesses { variables: [].into(), ..self.session.process_group().accesses()? };
        if allowance.conditions.is_logged {
            accesses.opened.append(&mut self.at_start.opened);
            accesses.services.append(&mut self.at_start.services);
        }
        let (elapsed, output) = (since.elapsed(), tool::text(&self.session.take_output()?));
        let mut spoiled = match done {
            Ok(_) => self.await_the_check(allowance)?,
            Err(_) => Some("ended it, or had to be stopped".to_owned()),
        };
        let Done { status, steps, hits, failure } =
            done.unwrap_or_else(|end| Done::never(status_of(end)));
        // A test that was stopped has had no chance to end the programs that it started.
        if (has_overrun || status == Status::Failed(Cause::Time))
            && spoiled.is_none()
            && self.session.count_groups() > self.groups
        {
            spoiled = Some("left a program running".to_owned());
        }
        let status = if has_overrun { Status::Failed(Cause::Steps) } else { status };
        let (output, ended) =
            ([output, failure].join("\n").trim_start().to_owned(), Outcome::of(status));
        let outcome = Outcome { has_fired, steps, elapsed, output, accesses, ..ended };
        Ok(Reply { outcome, hits, spoiled })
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
                Received::End(_) => break Checked::Changed("what could not be put back".into()),
            }
        };
        let output = tool::text(&self.session.take_output()?);
        self.was_restored |= matches!(checked, Checked::Restored);
        let Checked::Changed(what) = checked else { return Ok(None) };
        tracing::trace!("{output}");
        Ok(Some(format!("changed {what}")))
    }
}

fn status_of(end: End) -> Status {
    Status::of_stopped(end).unwrap_or(Status::Failed(Cause::Crashed))
}

fn garbled(line: &str) -> LanguageError {
    LanguageError::Tool { tool: "elixir".to_owned(), output: format!("the VM answered {line:?}") }
}
