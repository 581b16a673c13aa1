//! The one loop that watches a child's exit, output, time and memory.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::guardian::kill_group;
use super::stream::Stream;
use super::{End, Limits, Supervisor, host};

/// Output waits in its pipe this long, so that a quick test wakes us once and not once a line.
const UNREAD_FOR: Duration = Duration::from_millis(5);
/// How often a child that is still alive gets a closer look.
const INSPECT_EVERY: Duration = Duration::from_millis(20);
/// How often to ask after a child where the kernel cannot announce its exit.
const ASK_EVERY: Duration = Duration::from_millis(1);

pub(super) struct Running<'lane> {
    supervisor: &'lane Supervisor,
    group: Pid,
    child: Child,
    exit_notice: Option<OwnedFd>,
    /// Whether the guardian knows of the group that the child may have founded.
    guarded: bool,
}

impl<'lane> Running<'lane> {
    pub(super) fn new(supervisor: &'lane Supervisor, group: Pid, child: Child) -> Self {
        let exit_notice = host::exit_notice(Pid::from_child(&child));
        Self { supervisor, group, child, exit_notice, guarded: false }
    }

    pub(super) fn finish(mut self, streams: &mut [&mut Stream], limits: Limits) -> io::Result<End> {
        let overrun = self.watch(streams, limits);
        let status = self.kill_and_reap()?;
        // Only what is there already: a process that escaped the kill may hold a pipe for ever.
        streams.iter_mut().try_for_each(|stream| stream.read_pending())?;
        Ok(overrun?.unwrap_or_else(|| status.into()))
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
            if self.has_exited()?
                || self.supervisor.is_interrupted()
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
                let groups = [self.group, self.pid()];
                if limits.memory_bytes.is_some_and(|cap| host::resident_bytes(&groups) > cap) {
                    return Ok(Some(End::OutOfMemory));
                }
            }
            self.wait(streams, next_inspection.min(deadline) - age)?;
        }
    }

    /// Sleeps until there is an exit, an interruption or output, and reads the output.
    fn wait(&self, streams: &mut [&mut Stream], longest: Duration) -> io::Result<()> {
        let longest = if self.exit_notice.is_some() { longest } else { longest.min(ASK_EVERY) };
        let timeout = Timespec::try_from(longest).map_err(io::Error::other)?;
        let readable = |fd| PollFd::from_borrowed_fd(fd, PollFlags::IN);
        let pipes: Vec<(usize, BorrowedFd<'_>)> =
            (0..).zip(&*streams).filter_map(|(at, stream)| Some((at, stream.pipe()?))).collect();
        let mut watched: Vec<_> = pipes.iter().map(|&(_, pipe)| readable(pipe)).collect();
        watched.push(readable(self.supervisor.alarm()));
        watched.extend(self.exit_notice.as_ref().map(|notice| readable(notice.as_fd())));
        match poll(&mut watched, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let ready = pipes.iter().zip(&watched).filter(|(_, polled)| !polled.revents().is_empty());
        let ready: Vec<usize> = ready.map(|(&(at, _), _)| at).collect();
        ready.into_iter().try_for_each(|at| streams[at].read_ready())
    }

    /// Leaves the child unreaped, so that its id stays safe to signal.
    fn has_exited(&self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(self.pid()), options)?.is_some())
    }

    /// Wrappers such as `timeout` and `setsid` leave the lane's group for one of their own.
    fn guard_own_group(&mut self) -> io::Result<()> {
        if !self.guarded {
            self.supervisor.guardian().guard(self.pid())?;
            self.guarded = true;
        }
        Ok(())
    }

    fn kill_and_reap(&mut self) -> io::Result<ExitStatus> {
        // The child goes first, so that it cannot move between the two groups and dodge both.
        let _ = self.child.kill();
        kill_group(self.group);
        kill_group(self.pid());
        if self.guarded {
            self.supervisor.guardian().release(self.pid());
        }
        self.child.wait()
    }

    fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }
}
