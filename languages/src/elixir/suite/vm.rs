//! One VM, and the lines that `server.exs` speaks.

use std::collections::HashMap;
use std::process::Command;
use std::time::{Duration, Instant};

use mutare_sandbox::{End, Heard, Limits, Session};
use mutare_schema::Cause;

use super::MixSuite;
use crate::{Allowance, LanguageError, Status, tool};

/// How many steps one call counts as. Integers have no bound here, so a loop that runs away can
/// get slower with every turn, and must be stopped after fewer.
const STEPS_A_CALL: u64 = 8;
/// A VM's counters are signed, and fastest below 60 bits.
const MOST_CALLS: u64 = 1 << 58;

/// How long ExUnit gets to end a test that is out of time, which saves starting another VM.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Vm {
    session: Session,
    /// How many process groups the start left running.
    groups: usize,
    pub(super) started: Started,
    /// The test files that it has compiled again, each with the key of the mutant that was on.
    pub(super) compiled: HashMap<String, i64>,
}

#[derive(Clone, Copy)]
pub(super) enum Birth {
    /// From the metamutant, with a mutant's key, 0 for none, or -1 to record.
    Switched(i64),
    /// From plain source, which the VM compiles first.
    Edit,
}

#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    /// A test, a file, or `*` for the whole suite.
    Run(&'a str),
    /// A test file, in place of what it defined before.
    Compile(&'a str),
}

#[derive(Clone, Default)]
pub(super) struct Started {
    pub(super) tests: Vec<Test>,
    /// What was reached while each app started and its tests loaded.
    pub(super) hits: Vec<(String, String)>,
    /// What was reached, besides that, in test files that can be compiled again on their own.
    pub(super) files: Vec<FileHits>,
    /// Whether it keeps a socket, a file or a program open.
    pub(super) holds_ports: bool,
    pub(super) has_fired: bool,
    pub(super) steps: u64,
    pub(super) elapsed: Duration,
}

#[derive(Clone)]
pub(super) struct FileHits {
    pub(super) app: String,
    pub(super) file: String,
    /// The size of its compiled code, which tells how long it takes to compile.
    pub(super) bytes: u64,
    pub(super) record: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Test {
    pub(crate) app: String,
    pub(crate) file: String,
    pub(crate) module: String,
    /// The file, the module and the title.
    pub(crate) name: String,
}

impl Test {
    /// What ExUnit calls it, such as `test it works`.
    pub(crate) fn title(&self) -> &str {
        self.name.strip_prefix(&format!("{}: {} ", self.file, self.module)).unwrap_or(&self.name)
    }
}

/// How a run went, or a start that failed.
pub(super) struct Ran {
    pub(super) status: Status,
    pub(super) has_fired: bool,
    pub(super) steps: u64,
    pub(super) elapsed: Duration,
    pub(super) output: Vec<u8>,
    /// The record of each tier, narrowest first.
    pub(super) hits: Vec<String>,
    /// Whether the VM is alive and as it was before.
    pub(super) is_clean: bool,
}

impl Ran {
    /// For a test that has passed already, along with others.
    pub(super) fn passed() -> Self {
        Self::without_a_run(Status::Passed, true, Duration::ZERO, Vec::new())
    }

    pub(super) fn unreadable() -> Self {
        Self::without_a_run(Status::Unreadable, false, Duration::ZERO, Vec::new())
    }

    fn without_a_run(status: Status, has_fired: bool, elapsed: Duration, output: Vec<u8>) -> Self {
        Self { status, has_fired, steps: 0, elapsed, output, hits: Vec::new(), is_clean: false }
    }
}

impl Vm {
    pub(super) fn start(
        suite: &MixSuite,
        mut command: Command,
        birth: Birth,
        allowance: Allowance,
    ) -> Result<Result<Self, Ran>, LanguageError> {
        match birth {
            Birth::Switched(active) => command.arg(active.to_string()),
            Birth::Edit => command.arg("edit"),
        };
        command.arg(calls(allowance).to_string()).args(&suite.app_names);
        let (lane, since) = (suite.mix.workshop.supervisor.lane()?, Instant::now());
        let (mut session, mut started) = (lane.converse(command)?, Started::default());
        let mut is_compiling = false;
        let status = loop {
            let line = match session.hear(limits(allowance), since)? {
                Heard::Line(line) => line,
                Heard::End(end) => break status_of(end),
            };
            match line.split('\t').collect::<Vec<_>>()[..] {
                ["compiling"] => is_compiling = true,
                ["fired"] => (is_compiling, started.has_fired) = (false, true),
                ["overrun"] => break Status::Failed(Cause::Steps),
                ["started", app, hits] => started.hits.push((app.into(), hits.into())),
                ["compiled", app, file, bytes, record] => {
                    let [app, file, record] = [app, file, record].map(String::from);
                    let bytes = bytes.parse().map_err(|_| garbled(&line))?;
                    started.files.push(FileHits { app, file, bytes, record });
                }
                ["test", app, file, module, name] => {
                    let [app, file, module, name] = [app, file, module, name].map(String::from);
                    started.tests.push(Test { app, file, module, name });
                }
                ["ready", calls, holdings] => {
                    started.holds_ports = holdings != "0";
                    (started.steps, started.elapsed) = (steps(calls), since.elapsed());
                    session.take_output()?;
                    let (groups, compiled) = (session.count_groups()?, HashMap::new());
                    return Ok(Ok(Self { session, groups, started, compiled }));
                }
                _ => return Err(garbled(&line)),
            }
        };
        let output = session.take_output()?;
        let text = String::from_utf8_lossy(&output);
        if tool::machine_fault(&text).is_some() {
            return Err(LanguageError::Tool { tool: "elixir".to_owned(), output: text.into() });
        }
        let status = match status {
            // A build that never ends has not compiled the edit either.
            Status::Failed(_) if is_compiling => Status::Unviable,
            status => status,
        };
        Ok(Err(Ran::without_a_run(status, started.has_fired, since.elapsed(), output)))
    }

    pub(super) fn leave_out(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        for test in self.started.tests.iter().filter(|test| is_unwanted(&test.name)) {
            self.session.say(&format!("drop\t{}", test.name));
        }
    }

    pub(super) fn ask(
        &mut self,
        request: Request,
        active: i64,
        allowance: Allowance,
    ) -> Result<Ran, LanguageError> {
        let since = Instant::now();
        let millis = allowance.time.as_millis().min(u32::MAX.into());
        let (verb, target) = match request {
            Request::Run(target) => ("run", target),
            Request::Compile(file) => ("compile", file),
        };
        self.session.say(&format!("{verb}\t{active}\t{}\t{millis}\t{target}", calls(allowance)));
        let allowance = Allowance { time: allowance.time.saturating_add(GRACE), ..allowance };
        let (mut has_fired, mut has_overrun) = (false, false);
        let (mut used, mut hits, mut is_clean, mut failure) = (0, Vec::new(), false, String::new());
        let status = loop {
            let line = match self.session.hear(limits(allowance), since)? {
                Heard::Line(line) => line,
                Heard::End(end) => break status_of(end),
            };
            match line.splitn(8, '\t').collect::<Vec<_>>()[..] {
                ["fired"] => has_fired = true,
                ["overrun"] => has_overrun = true,
                ["done", status, calls, changed, test, file, suite, message] => {
                    (used, is_clean) = (steps(calls), changed.is_empty());
                    hits = [test, file, suite].map(String::from).into();
                    failure = message.replace('\x0b', "\n");
                    if !is_clean {
                        tracing::debug!("`{target}` changed the VM's {changed}, so it is replaced");
                    }
                    break match status {
                        "passed" => Status::Passed,
                        "failed" => Status::Failed(Cause::Failed),
                        "late" => Status::Failed(Cause::Time),
                        _ => Status::Failed(Cause::Crashed),
                    };
                }
                _ => return Err(garbled(&line)),
            }
        };
        // A test that was stopped has had no chance to end the programs that it started.
        if is_clean && (has_overrun || status == Status::Failed(Cause::Time)) {
            is_clean = self.session.count_groups()? <= self.groups;
        }
        let status = if has_overrun { Status::Failed(Cause::Steps) } else { status };
        let output = [self.session.take_output()?, failure.into_bytes()].concat();
        Ok(Ran { status, has_fired, steps: used, elapsed: since.elapsed(), output, hits, is_clean })
    }
}

fn calls(allowance: Allowance) -> u64 {
    (allowance.steps / STEPS_A_CALL).min(MOST_CALLS)
}

fn steps(calls: &str) -> u64 {
    calls.parse().unwrap_or(u64::MAX).saturating_mul(STEPS_A_CALL)
}

fn limits(allowance: Allowance) -> Limits {
    Limits { time: Some(allowance.time), memory_bytes: Some(allowance.memory_bytes) }
}

fn status_of(end: End) -> Status {
    match end {
        End::Exited(_) | End::Crashed(_) => Status::Failed(Cause::Crashed),
        End::OutOfTime => Status::Failed(Cause::Time),
        End::OutOfMemory => Status::Failed(Cause::Memory),
        End::Killed(signal) => Status::Signalled(signal),
    }
}

fn garbled(line: &str) -> LanguageError {
    LanguageError::Tool { tool: "elixir".to_owned(), output: format!("the VM answered {line:?}") }
}
