//! A program that stops before its `main`, and forks a new process for each run of it.
//!
//! The server's standard input is a socket, on which numbers are 32 bits in the machine's order.
//! The server leaves the process group, and sends its own id. A request is a length, and then a
//! folder and the arguments, each ended by NUL. The server forks a process into the group, and
//! sends its id and later its wait status. It reaps the process only at the next request, and exits
//! when the socket closes, as that does however mutare ends.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Resource, getrlimit};

use super::guardian::kill_group;
use super::running::{self, SupervisedChild};
use super::stream::Stream;
use super::{ChildError, End, Finished, Limits, ProcessGroup};
use crate::host;

/// A server that is silent for this long, when it has nothing to wait for, is given up.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
/// Each server takes two descriptors, and together they get a quarter of those that are allowed.
const DESCRIPTORS_PER_SERVER: u64 = 8;

static SERVERS: AtomicU64 = AtomicU64::new(0);

pub struct ForkServer {
    process: Child,
    channel: UnixStream,
    output: Stream,
}

impl ForkServer {
    /// Every executable that can serve holds this text.
    pub const VARIABLE: &str = crate::preload::layout::FORK_SERVER;

    pub fn has_room_for_another() -> bool {
        let allowed = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        SERVERS.load(Ordering::Relaxed) < allowed / DESCRIPTORS_PER_SERVER
    }
}

impl ProcessGroup {
    /// `None` if the program does not answer as a server.
    pub fn start_fork_server(
        &mut self,
        command: &mut Command,
    ) -> Result<Option<ForkServer>, ChildError> {
        let (process, channel, output) =
            self.start_with_socket(command.env(ForkServer::VARIABLE, "1"))?;
        SERVERS.fetch_add(1, Ordering::Relaxed);
        let pid = Pid::from_child(&process);
        let server = ForkServer { process, channel, output };
        server.channel.set_read_timeout(Some(ANSWER_TIMEOUT))?;
        let answers = read_number(&server.channel).is_ok_and(|said| said == pid.as_raw_pid());
        // A fork would leave behind any thread that a shared library has started.
        let can_serve = answers && host::thread_count(pid) == 1;
        self.descendants.iter_mut().for_each(|it| _ = it.spared.insert(pid));
        kill_group(self.id());
        Ok(can_serve.then_some(server))
    }

    /// As [`Self::run`], with as many arguments as the server was started with. `None` if the
    /// server is lost, in which case a part of the program may have run.
    pub fn run_forked(
        &mut self,
        server: &mut ForkServer,
        folder: &Path,
        arguments: &[impl AsRef<OsStr>],
        limits: Limits,
    ) -> Result<Option<Finished>, ChildError> {
        self.supervisor.check_not_interrupted()?;
        let started = Instant::now();
        let words = std::iter::once(folder.as_os_str()).chain(arguments.iter().map(AsRef::as_ref));
        let end = Forked::ask(&server.channel, words).and_then(|forked| {
            self.descendants.iter_mut().for_each(|it| it.begin_after(forked.pid));
            running::finish(forked, self, &mut [&mut server.output], limits)
        });
        if end.is_err() {
            self.kill_descendants();
        }
        self.supervisor.check_not_interrupted()?;
        let output = server.output.take_bytes();
        Ok(end.ok().map(|end| Finished { end, output, elapsed: started.elapsed() }))
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        SERVERS.fetch_sub(1, Ordering::Relaxed);
    }
}

struct Forked<'a> {
    channel: &'a UnixStream,
    pid: Pid,
}

impl<'a> Forked<'a> {
    fn ask<'w>(
        mut channel: &'a UnixStream,
        words: impl Iterator<Item = &'w OsStr>,
    ) -> io::Result<Self> {
        let body = words.flat_map(|word| [word.as_bytes(), b"\0"]).collect::<Vec<_>>().concat();
        channel.write_all(&[&(body.len() as u32).to_ne_bytes()[..], &body].concat())?;
        let pid = Pid::from_raw(read_number(channel)?.max(0)).ok_or(io::ErrorKind::InvalidData)?;
        Ok(Self { channel, pid })
    }
}

impl SupervisedChild for Forked<'_> {
    fn pid(&self) -> Pid {
        self.pid
    }

    fn exit_notice(&self) -> Option<BorrowedFd<'_>> {
        Some(self.channel.as_fd())
    }

    fn has_exited(&self) -> io::Result<bool> {
        let mut watched = [PollFd::new(self.channel, PollFlags::IN)];
        Ok(rustix::io::retry_on_intr(|| poll(&mut watched, Some(&Timespec::default())))? > 0)
    }

    fn end(&mut self) -> io::Result<End> {
        read_number(self.channel).map(|status| ExitStatus::from_raw(status).into())
    }
}

fn read_number(mut channel: &UnixStream) -> io::Result<i32> {
    let mut bytes = [0; size_of::<i32>()];
    channel.read_exact(&mut bytes)?;
    Ok(i32::from_ne_bytes(bytes))
}
