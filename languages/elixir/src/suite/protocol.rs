//! The lines of tab-separated fields that pass between mutare and `server.exs`.

use mutare_language::{Allowance, Status};
use mutare_schema::{Cause, Mark, Marks};

/// How many steps one call counts as. Integers have no bound here, so a loop that runs away can
/// get slower with every turn, and must be stopped after fewer.
const STEPS_A_CALL: u64 = 8;
/// A VM's counters are signed, and fastest below 60 bits.
const MOST_CALLS: u64 = 1 << 58;

/// The code that a VM runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Metamutant,
    /// The project as it is or with one edit, which each start compiles.
    Plain,
}

impl Source {
    pub(super) fn argument(self) -> &'static str {
        match self {
            Self::Metamutant => "metamutant",
            Self::Plain => "plain",
        }
    }
}

/// Starts the project with a mutant's key, 0 for none, or -1 to record.
pub(super) fn starting(active: i64, allowance: Allowance) -> String {
    format!("start\t{active}\t{}", calls(allowance))
}

/// The next start takes this test file over from the last, uncompiled. There is no answer.
pub(super) fn keeping(file: &str) -> String {
    format!("keep\t{file}")
}

/// Undoes the start. The answer is an `Event::Checked`.
pub(super) const STOP: &str = "stop";

#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    /// A test, a file, or `*` for the whole suite.
    Run(&'a str),
    /// A test file, in place of what it defined before.
    Compile(&'a str),
    /// The test files whose modules are called by the tests of others.
    Lenders,
}

impl<'a> Request<'a> {
    pub(super) fn target(self) -> &'a str {
        match self {
            Self::Run(target) | Self::Compile(target) => target,
            Self::Lenders => "*",
        }
    }

    pub(super) fn line(self, active: i64, allowance: Allowance) -> String {
        let millis = allowance.time.as_millis().min(u32::MAX.into());
        let verb = match self {
            Self::Run(_) => "run",
            Self::Compile(_) => "compile",
            Self::Lenders => "lend",
        };
        format!("{verb}\t{active}\t{}\t{millis}\t{}", calls(allowance), self.target())
    }
}

/// Takes the test out of the whole suite. There is no answer.
pub(super) fn leaving_out(test: &Test) -> String {
    format!("drop\t{}", test.name)
}

/// From now on, a test that changes what a process or a table holds ends the VM. There is no answer.
pub(super) const STOP_RESTORING: &str = "compare";

/// What a VM says.
pub(super) enum Event {
    /// The VM begins to compile a plain edit.
    Compiling,
    /// The mutant's code has run, or its plain edit has compiled.
    Fired,
    Overrun,
    /// What was reached while an app started and its tests loaded.
    Started {
        app: String,
        record: String,
    },
    Compiled(FileHits),
    /// The marks that a start or a request has passed.
    Entered(Marks),
    /// A test file that [`Request::Lenders`] asks for.
    Lends(String),
    Test(Test),
    Ready {
        steps: u64,
        holds_ports: bool,
    },
    /// The start did not ask for a module that the first did, and that is loaded all the same.
    Preloaded,
    /// The start has failed, and the VM has not.
    Failed,
    Done(Done),
    /// Follows each `Done`, and tells that a VM is ready for a start.
    Checked(Checked),
}

/// How a VM compares with what it was before a request.
pub(super) enum Checked {
    Same,
    /// What a process or a table holds was changed, and has been put back.
    Restored,
    /// Names what is not as it was.
    Changed(String),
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

/// The answer to a request.
pub(super) struct Done {
    pub(super) status: Status,
    pub(super) steps: u64,
    /// The keys that were hit: by the test's own processes, by its file's, and by all others.
    pub(super) hits: Vec<String>,
    pub(super) failure: String,
}

impl Done {
    /// For a VM that ended without an answer.
    pub(super) fn never(status: Status) -> Self {
        Self { status, steps: 0, hits: Vec::new(), failure: String::new() }
    }
}

impl Event {
    /// `None` for a line that is garbled.
    pub(super) fn read(line: &str) -> Option<Self> {
        Some(match line.splitn(7, '\t').collect::<Vec<_>>()[..] {
            ["compiling"] => Self::Compiling,
            ["fired"] => Self::Fired,
            ["preloaded"] => Self::Preloaded,
            ["failed"] => Self::Failed,
            ["same"] => Self::Checked(Checked::Same),
            ["restored"] => Self::Checked(Checked::Restored),
            ["changed", what] => Self::Checked(Checked::Changed(what.into())),
            ["lends", file] => Self::Lends(file.into()),
            ["entered", marks] => {
                let marks = marks.split_terminator(',').map(|it| it.parse().ok().map(Mark));
                Self::Entered(marks.collect::<Option<_>>()?)
            }
            ["overrun"] => Self::Overrun,
            ["started", app, record] => Self::Started { app: app.into(), record: record.into() },
            ["compiled", app, file, bytes, record] => {
                let [app, file, record] = [app, file, record].map(String::from);
                Self::Compiled(FileHits { app, file, bytes: bytes.parse().ok()?, record })
            }
            ["test", app, file, module, name] => {
                let [app, file, module, name] = [app, file, module, name].map(String::from);
                Self::Test(Test { app, file, module, name })
            }
            ["ready", calls, holdings] => {
                Self::Ready { steps: steps(calls), holds_ports: holdings != "0" }
            }
            ["done", status, calls, test, file, suite, message] => Self::Done(Done {
                status: match status {
                    "passed" => Status::Passed,
                    "failed" => Status::Failed(Cause::Failed),
                    "late" => Status::Failed(Cause::Time),
                    "crashed" => Status::Failed(Cause::Crashed),
                    _ => return None,
                },
                steps: steps(calls),
                hits: [test, file, suite].map(String::from).into(),
                failure: message.replace('\x0b', "\n"),
            }),
            _ => return None,
        })
    }
}

fn calls(allowance: Allowance) -> u64 {
    (allowance.steps / STEPS_A_CALL).min(MOST_CALLS)
}

fn steps(calls: &str) -> u64 {
    calls.parse().unwrap_or(u64::MAX).saturating_mul(STEPS_A_CALL)
}
