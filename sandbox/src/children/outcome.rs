//! What a child may use, and how it ended.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::Signal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub time: Option<Duration>,
    /// The resident memory of the child and its descendants together. Enforced on Linux only.
    pub memory_bytes: Option<u64>,
}

/// What becomes of a child that nothing can wake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deadlocks {
    Wait,
    /// It is [out of time](End::OutOfTime) at once, as it would be in the end.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    /// By a signal that a program brings on itself, such as SEGV or ABRT.
    Crashed(i32),
    /// By a signal from outside, which says nothing about the program.
    Killed(i32),
    OutOfTime,
    OutOfMemory,
}

impl End {
    pub fn is_success(self) -> bool {
        self == Self::Exited(0)
    }

    /// Whether a program that this signal ends was [`Killed`](Self::Killed).
    pub fn is_from_outside(signal: i32) -> bool {
        let outside = [Signal::KILL, Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT];
        outside.map(Signal::as_raw).contains(&signal)
    }
}

impl From<ExitStatus> for End {
    fn from(status: ExitStatus) -> Self {
        match status.signal() {
            Some(raw) if Self::is_from_outside(raw) => Self::Killed(raw),
            Some(raw) => Self::Crashed(raw),
            None => Self::Exited(status.code().unwrap_or(-1)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub end: End,
    /// The last [`Self::OUTPUT_BYTES`] of standard output and standard error together.
    pub output: Vec<u8>,
    pub elapsed: Duration,
}

impl Finished {
    pub const OUTPUT_BYTES: usize = 64 << 10;
}

#[derive(Clone, Debug)]
pub struct Captured {
    pub end: End,
    /// Whole. More than 512 MiB is an error.
    pub stdout: Vec<u8>,
    /// The last 4 MiB.
    pub stderr: Vec<u8>,
}
