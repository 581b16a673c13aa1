//! One VM: starting it, and asking it to run tests.

use std::collections::HashMap;
use std::process::Command;
use std::time::{Duration, Instant};

use mutare_language::{Allowance, LanguageError, Outcome, Status, Switch, tool};
use mutare_sandbox::{Accesses, Conditions, End, ProcessGroup, Received, Session};
use mutare_schema::Cause;

use super::protocol::{Done, Event, FileHits, Request, Test, leaving_out};

/// How long ExUnit gets to end a test that is out of time, which saves starting another VM.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Vm {
    session: Session,
    /// How many process groups the start left running.
    groups: usize,
    /// The files and services that the VM's start used, until a logged run takes them over.
    at_start: Accesses,
    pub(super) started: StartLog,
    /// The test files that were compiled again, each with the switch that its code now reflects.
    pub(super) compiled: HashMap<String, Switch>,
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
    /// Whether the VM is alive and as it was before.
    pub(super) is_clean: bool,
}

impl Vm {
    /// If the start fails, its outcome stands for that of any test.
    pub(super) fn start(
        mut process_group: ProcessGroup,
        command: Command,
        allowance: Allowance,
    ) -> Result<Result<Self, Outcome>, LanguageError> {
        let since = Instant::now();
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
                    return Ok(Ok(Self { session, at_start, groups, started, compiled }));
                }
                Some(Event::Done(_)) | None => return Err(garbled(&line)),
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
        let mut is_clean = done.as_ref().is_ok_and(|done| done.changed.is_none());
        let Done { status, steps, changed, hits, failure } =
            done.unwrap_or_else(|end| Done::never(status_of(end)));
        if let Some(changed) = changed {
            let (Request::Run(target) | Request::Compile(target)) = request;
            tracing::debug!("`{target}` changed the VM's {changed}, so it is replaced");
        }
        // A test that was stopped has had no chance to end the programs that it started.
        if is_clean && (has_overrun || status == Status::Failed(Cause::Time)) {
            is_clean = self.session.count_groups() <= self.groups;
        }
        let status = if has_overrun { Status::Failed(Cause::Steps) } else { status };
        let output = String::from_utf8_lossy(&self.session.take_output()?).into_owned() + &failure;
        let (elapsed, ended) = (since.elapsed(), Outcome::of(status));
        let outcome = Outcome { has_fired, steps, elapsed, output, accesses, ..ended };
        Ok(Reply { outcome, hits, is_clean })
    }
}

fn status_of(end: End) -> Status {
    Status::of_stopped(end).unwrap_or(Status::Failed(Cause::Crashed))
}

fn garbled(line: &str) -> LanguageError {
    LanguageError::Tool { tool: "elixir".to_owned(), output: format!("the VM answered {line:?}") }
}
