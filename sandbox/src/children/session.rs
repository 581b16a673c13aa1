//! A child that stays, and answers one request after another.

use std::collections::HashSet;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::Pid;

use super::stream::Stream;
use super::{ChildError, End, Finished, Limits, ProcessGroup};
use crate::host;

const INSPECT_EVERY: Duration = Duration::from_millis(50);
const LINE_BYTES: usize = 64 << 20;

/// The child's standard input is a socket, on which lines go both ways. Dropping the session kills
/// the child and all that descends from it.
pub struct Session {
    process_group: ProcessGroup,
    child: Child,
    channel: UnixStream,
    is_hung_up: bool,
    unread: Vec<u8>,
    output: Stream,
    inspected: Instant,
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
        let (channel, theirs) = UnixStream::pair()?;
        let (output, writer) = Stream::tail(Finished::OUTPUT_BYTES)?;
        let child =
            self.start(&mut command, OwnedFd::from(theirs).into(), [writer.try_clone()?, writer])?;
        Ok(Session {
            process_group: self,
            child,
            channel,
            is_hung_up: false,
            unread: Vec::new(),
            output,
            inspected: Instant::now(),
        })
    }
}

impl Session {
    pub fn write_line(&mut self, line: &str) {
        // It fails when the child is gone, and how it went is the next thing heard.
        let _ = self.channel.write_all(format!("{line}\n").as_bytes());
    }

    /// The next line. The time limit counts from `since`.
    pub fn read_line(&mut self, limits: Limits, since: Instant) -> Result<Received, ChildError> {
        loop {
            // The clock is read first, so that a pause of ours is never blamed on the child.
            let is_late = limits.time.is_some_and(|time| since.elapsed() >= time);
            self.process_group.supervisor().check_not_interrupted()?;
            if let Some(line) = self.take_line() {
                return Ok(Received::Line(line));
            }
            let exit = self.child.try_wait()?;
            let is_over = exit.is_some() || is_late;
            if self.wait(if is_over { Duration::ZERO } else { INSPECT_EVERY })? && !is_late {
                if self.unread.len() <= LINE_BYTES {
                    continue;
                }
                return Ok(self.stop(End::OutOfMemory));
            }
            if let Some(line) = self.take_line() {
                return Ok(Received::Line(line));
            }
            if is_over {
                return Ok(self.stop(exit.map_or(End::OutOfTime, End::from)));
            }
            if self.inspected.elapsed() >= INSPECT_EVERY {
                let child = Pid::from_child(&self.child);
                self.inspected = Instant::now();
                if limits
                    .memory_bytes
                    .is_some_and(|cap| self.process_group.resident_bytes(child) > cap)
                {
                    return Ok(self.stop(End::OutOfMemory));
                }
            }
        }
    }

    /// How many process groups the child and its descendants are in.
    pub fn count_groups(&mut self) -> usize {
        let descendants = self.process_group.descendants.iter_mut().flat_map(|it| it.find());
        let ids = descendants.copied().chain([Pid::from_child(&self.child)]);
        ids.filter_map(host::group_of).collect::<HashSet<_>>().len()
    }

    /// For its conditions and its accesses.
    pub fn process_group(&mut self) -> &mut ProcessGroup {
        &mut self.process_group
    }

    /// The end of what the child has printed since the last call.
    pub fn take_output(&mut self) -> Result<Vec<u8>, ChildError> {
        self.output.read_pending()?;
        Ok(self.output.take_bytes())
    }

    fn take_line(&mut self) -> Option<String> {
        let end = self.unread.iter().position(|&byte| byte == b'\n')?;
        let line = String::from_utf8_lossy(&self.unread[..end]).into_owned();
        self.unread.drain(..=end);
        Some(line)
    }

    /// Sleeps until there is an interruption or something to read. Whether the child said anything.
    fn wait(&mut self, longest: Duration) -> io::Result<bool> {
        let timeout = Timespec::try_from(longest).map_err(io::Error::other)?;
        let alarm = self.process_group.supervisor().alarm();
        let channel = (!self.is_hung_up).then(|| self.channel.as_fd());
        let sources = [channel, self.output.pipe(), Some(alarm)];
        let mut watched =
            sources.map(|fd| PollFd::from_borrowed_fd(fd.unwrap_or(alarm), PollFlags::IN));
        match poll(&mut watched, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let [has_said, has_printed] =
            [0, 1].map(|at| sources[at].is_some() && !watched[at].revents().is_empty());
        if has_printed {
            self.output.read_ready()?;
        }
        if has_said { self.read_channel() } else { Ok(false) }
    }

    fn read_channel(&mut self) -> io::Result<bool> {
        let mut buffer = [0; 16 << 10];
        let length = match self.channel.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::ConnectionReset => 0,
            read => read?,
        };
        self.unread.extend(&buffer[..length]);
        self.is_hung_up = length == 0;
        Ok(length > 0)
    }

    fn stop(&mut self, end: End) -> Received {
        let _ = self.child.kill();
        self.process_group.kill_descendants();
        let _ = self.child.wait();
        Received::End(end)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stop(End::Exited(0));
    }
}
