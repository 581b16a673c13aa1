//! A child that stays, and answers one request after another.

use std::collections::HashSet;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::{Duration, Instant};

use super::running::{Running, Spawned, SupervisedChild};
use super::stream::{Keep, Stream};
use super::{ChildError, End, Limits, ProcessGroup};
use crate::host;

const INSPECT_EVERY: Duration = Duration::from_millis(50);
const LINE_BYTES: usize = 64 << 20;

/// The child's standard input is a socket, on which lines go both ways. Dropping the session kills
/// the child and all that descends from it.
pub struct Session {
    group: ProcessGroup,
    running: Running<Spawned>,
    requests: UnixStream,
    answers: Stream,
    output: Stream,
    /// Set once the child is reaped.
    end: Option<End>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Received {
    Line(String),
    /// The child is gone, or has been stopped.
    End(End),
}

impl ProcessGroup {
    pub fn spawn_session(mut self, mut command: Command) -> Result<Session, ChildError> {
        self.follow_descendants()?;
        let (child, requests, output) = self.start_with_socket(&mut command)?;
        let answers = Stream::new(requests.try_clone()?.into(), Keep::Lines(LINE_BYTES));
        let running = Running::new(child.into(), INSPECT_EVERY);
        Ok(Session { group: self, running, requests, answers, output, end: None })
    }
}

impl Session {
    pub fn write_line(&mut self, line: &str) {
        // The write fails if the child is gone, and the next read then says how it ended.
        let _ = self.requests.write_all(format!("{line}\n").as_bytes());
    }

    /// The next line. The time limit counts from `since`.
    pub fn read_line(&mut self, limits: Limits, since: Instant) -> Result<Received, ChildError> {
        let Self { group, running, answers, output, .. } = self;
        if let Some(end) = self.end {
            group.supervisor.check_not_interrupted()?;
            return Ok(Received::End(end));
        }
        let overrun = running.watch(group, &mut [answers, output], limits, since)?;
        group.supervisor.check_not_interrupted()?;
        // A line that came before the exit or the overrun is still delivered.
        if !answers.ends_the_wait() {
            answers.read_pending()?;
        }
        if let Some(line) = answers.take_line() {
            return Ok(Received::Line(line));
        }
        let overrun = overrun.or(answers.has_overflowed().then_some(End::OutOfMemory));
        let end = *self.end.insert(running.kill_and_reap(group)?);
        Ok(Received::End(overrun.unwrap_or(end)))
    }

    /// How many process groups the child and its descendants are in.
    pub fn count_groups(&mut self) -> usize {
        let descendants = self.group.descendants.iter_mut().flat_map(|it| it.find());
        let ids = descendants.copied().chain([self.running.child.pid()]);
        ids.filter_map(host::group_of).collect::<HashSet<_>>().len()
    }

    /// The child's group, to set its conditions and read its accesses.
    pub fn process_group(&mut self) -> &mut ProcessGroup {
        &mut self.group
    }

    /// The end of what the child has printed since the last call.
    pub fn take_output(&mut self) -> Result<Vec<u8>, ChildError> {
        self.output.read_pending()?;
        Ok(self.output.take_bytes())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.end.is_none() {
            let _ = self.running.kill_and_reap(&mut self.group);
        }
    }
}
