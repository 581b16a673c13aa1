//! The one loop that watches a child's exit, output, time and memory.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use super::guardian::kill_group;
use super::stream::Stream;
use super::{End, Limits, ProcessGroup};
use crate::host;

/// Output waits in its pipe this long, so that a quick test wakes us once and not once a line.
const UNREAD_FOR: Duration = Duration::from_millis(5);
/// How often a child that is still alive gets a closer look.
const INSPECT_EVERY: Duration = Duration::from_millis(20);
/// How often to ask after a child where the kernel cannot announce its exit.
const ASK_EVERY: Duration = Duration::from_millis(1);

/// A process that stays unreaped until [`Self::end`], so that its id is safe to signal.
pub(super) trait Watched {
    fn pid(&self) -> Pid;

    /// Becomes readable when the process exits.
    fn exit_notice(&self) -> Option<BorrowedFd<'_>>;

    fn has_exited(&self) -> io::Result<bool>;

    /// Waits for it.
    fn end(&mut self) -> io::Result<End>;
}

pub(super) struct Spawned {
    child: Child,
    exit_notice: Option<OwnedFd>,
}

impl From<Child> for Spawned {
    fn from(child: Child) -> Self {
        Self { exit_notice: host::exit_notice(Pid::from_child(&child)), child }
    }
}

impl Watched for Spawned {
    fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    fn exit_notice(&self) -> Option<BorrowedFd<'_>> {
        self.exit_notice.as_ref().map(AsFd::as_fd)
    }

    fn has_exited(&self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(self.pid()), options)?.is_some())
    }

    fn end(&mut self) -> io::Result<End> {
        self.child.wait().map(End::from)
    }
}

pub(super) struct Running<'process_group, W> {
    process_group: &'process_group mut ProcessGroup,
    child: W,
    /// Whether the guardian knows of the group that the child may have founded.
    guarded: bool,
}

impl<'process_group, W: Watched> Running<'process_group, W> {
    pub(super) fn new(process_group: &'process_group mut ProcessGroup, child: W) -> Self {
        Self { process_group, child, guarded: false }
    }

    pub(super) fn finish(mut self, streams: &mut [&mut Stream], limits: Limits) -> io::Result<End> {
        let overrun = self.watch(streams, limits);
        let end = self.kill_and_reap()?;
        // Only what is there already: a process that escaped the kill may hold a pipe for ever.
        streams.iter_mut().try_for_each(|stream| stream.read_pending())?;
        Ok(overrun?.unwrap_or(end))
    }

    /// Returns when the child has exited or must be stopped, with the limit that it passed, if any.
    fn watch(&mut self, streams: &mut [&mut Stream], limits: Limits) -> io::Result<Option<End>> {
        let started = Instant::now();
        let deadline = limits.time.unwrap_or(Duration::MAX);
        let mut next_inspection = INSPECT_EVERY;
        self.wait(&mut [], UNREAD_FOR.min(deadline))?;
        loop {
            // The clock is read first, so that a pause of ours is never blamed on the child.
            let age = started.elapsed();
            if self.child.has_exited()?
                || self.process_group.supervisor().is_interrupted()
                || streams.iter().any(|stream| stream.has_overflowed())
            {
                return Ok(None);
            }
            if age >= deadline {
                return Ok(Some(End::OutOfTime));
            }
            if age >= next_inspection {
                next_inspection = age + INSPECT_EVERY;
                self.guard_own_group()?;
                let child = self.child.pid();
                if limits
                    .memory_bytes
                    .is_some_and(|cap| self.process_group.resident_bytes(child) > cap)
                {
                    return Ok(Some(End::OutOfMemory));
                }
            }
            self.wait(streams, next_inspection.min(deadline) - age)?;
        }
    }

    /// Sleeps until there is an exit, an interruption or output, and reads the output.
    fn wait(&self, streams: &mut [&mut Stream], longest: Duration) -> io::Result<()> {
        let exit_notice = self.child.exit_notice();
        let longest = if exit_notice.is_some() { longest } else { longest.min(ASK_EVERY) };
        let timeout = Timespec::try_from(longest).map_err(io::Error::other)?;
        let readable = |fd| PollFd::from_borrowed_fd(fd, PollFlags::IN);
        let pipes: Vec<(usize, BorrowedFd<'_>)> =
            (0..).zip(&*streams).filter_map(|(at, stream)| Some((at, stream.pipe()?))).collect();
        let mut watched: Vec<_> = pipes.iter().map(|&(_, pipe)| readable(pipe)).collect();
        watched.push(readable(self.process_group.supervisor().alarm()));
        watched.extend(exit_notice.map(readable));
        match poll(&mut watched, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let ready = pipes.iter().zip(&watched).filter(|(_, polled)| !polled.revents().is_empty());
        let ready: Vec<usize> = ready.map(|(&(at, _), _)| at).collect();
        ready.into_iter().try_for_each(|at| streams[at].read_ready())
    }

    /// Wrappers such as `timeout` and `setsid` leave the process group for one of their own.
    fn guard_own_group(&mut self) -> io::Result<()> {
        if !self.guarded {
            self.process_group.supervisor().guardian().guard(self.child.pid())?;
            self.guarded = true;
        }
        Ok(())
    }

    fn kill_and_reap(&mut self) -> io::Result<End> {
        // The child goes first, so that it cannot move between the two groups and dodge both.
        let _ = kill_process(self.child.pid(), Signal::KILL);
        kill_group(self.child.pid());
        self.process_group.kill_descendants();
        if self.guarded {
            self.process_group.supervisor().guardian().release(self.child.pid());
        }
        self.child.end()
    }
}
