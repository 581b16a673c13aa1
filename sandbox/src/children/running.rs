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
use super::{Deadlocks, End, Limits, ProcessGroup};
use crate::host;

/// Output waits in its pipe this long, so that a quick test wakes us once and not once a line.
const UNREAD_FOR: Duration = Duration::from_millis(5);
/// How often the memory of a child that runs to its end is measured.
const INSPECT_EVERY: Duration = Duration::from_millis(20);
/// How often to check for an exit where the kernel cannot announce it.
const ASK_EVERY: Duration = Duration::from_millis(1);

/// A process that stays unreaped until [`Self::end`], so that its id is safe to signal.
pub(super) trait SupervisedChild {
    fn pid(&self) -> Pid;

    /// Becomes readable when the process exits.
    fn exit_notice(&self) -> Option<BorrowedFd<'_>>;

    fn has_exited(&self) -> io::Result<bool>;

    /// Waits for the process, and reaps it.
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

impl SupervisedChild for Spawned {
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

/// Watches a child to its end, and kills what it leaves behind.
pub(super) fn finish(
    child: impl SupervisedChild,
    group: &mut ProcessGroup,
    streams: &mut [&mut Stream],
    limits: Limits,
) -> io::Result<End> {
    let mut running = Running::new(child, INSPECT_EVERY);
    let started = running.inspected;
    let overrun = running
        .wait(group, &mut [], UNREAD_FOR.min(limits.time.unwrap_or(Duration::MAX)))
        .and_then(|()| running.watch(group, streams, limits, started));
    let end = running.kill_and_reap(group)?;
    // Only what is there already: a process that escaped the kill may hold a pipe for ever.
    streams.iter_mut().try_for_each(|stream| stream.read_pending())?;
    Ok(overrun?.unwrap_or(end))
}

pub(super) struct Running<W> {
    pub(super) child: W,
    inspect_every: Duration,
    /// When the child was last within its memory cap. It carries over from one watch to the next.
    inspected: Instant,
    /// Whether the guardian knows of the group that the child may have founded.
    guarded: bool,
}

impl<W: SupervisedChild> Running<W> {
    pub(super) fn new(child: W, inspect_every: Duration) -> Self {
        Self { child, inspect_every, inspected: Instant::now(), guarded: false }
    }

    /// Returns the limit that the child passed, counting its time from `since`. Returns `None` on
    /// an exit, an interruption, or a stream that [ends the wait](Stream::ends_the_wait).
    pub(super) fn watch(
        &mut self,
        group: &mut ProcessGroup,
        streams: &mut [&mut Stream],
        limits: Limits,
        since: Instant,
    ) -> io::Result<Option<End>> {
        loop {
            // The clock is read first, so that a pause of ours is never blamed on the child.
            let now = Instant::now();
            if streams.iter().any(|stream| stream.ends_the_wait())
                || group.supervisor.is_interrupted()
                || self.child.has_exited()?
            {
                return Ok(None);
            }
            let time_left = limits.time.unwrap_or(Duration::MAX).saturating_sub(now - since);
            if time_left.is_zero() {
                return Ok(Some(End::OutOfTime));
            }
            if now - self.inspected >= self.inspect_every {
                let child = self.child.pid();
                // Wrappers such as `timeout` and `setsid` leave the group for one of their own.
                if !self.guarded {
                    group.supervisor.guardian().guard(child)?;
                    self.guarded = true;
                }
                if limits.memory_bytes.is_some_and(|cap| group.resident_bytes(child) > cap) {
                    return Ok(Some(End::OutOfMemory));
                }
                if group.deadlocks == Deadlocks::Stop && host::is_deadlocked(child) {
                    return Ok(Some(End::OutOfTime));
                }
                self.inspected = now;
            }
            self.wait(group, streams, time_left.min(self.inspected + self.inspect_every - now))?;
        }
    }

    /// Sleeps until there is an exit, an interruption or output, and reads the output.
    fn wait(
        &self,
        group: &ProcessGroup,
        streams: &mut [&mut Stream],
        longest: Duration,
    ) -> io::Result<()> {
        let (alarm, exit_notice) = (group.supervisor.alarm(), self.child.exit_notice());
        let longest = if exit_notice.is_some() { longest } else { longest.min(ASK_EVERY) };
        let timeout = Timespec::try_from(longest).map_err(io::Error::other)?;
        // The alarm fills the place of a closed stream, so that positions match.
        let sources = streams.iter().map(|stream| stream.source().unwrap_or(alarm));
        let sources = sources.chain([alarm]).chain(exit_notice);
        let mut polled =
            Vec::from_iter(sources.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)));
        match poll(&mut polled, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let ready: Vec<bool> = polled.iter().map(|it| !it.revents().is_empty()).collect();
        let mut ready = streams.iter_mut().zip(ready).filter(|&(_, is_ready)| is_ready);
        ready.try_for_each(|(stream, _)| stream.read_ready())
    }

    /// Call it only once: afterwards the child's id may be another process's.
    pub(super) fn kill_and_reap(&mut self, group: &mut ProcessGroup) -> io::Result<End> {
        // The child goes first, so that it cannot move between the two groups and dodge both.
        let _ = kill_process(self.child.pid(), Signal::KILL);
        kill_group(self.child.pid());
        group.kill_descendants();
        if self.guarded {
            group.supervisor.guardian().release(self.child.pid());
        }
        self.child.end()
    }
}
