use std::io::{self, ErrorKind, PipeWriter};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use rustix::process::Pid;

use super::descendants::Descendants;
use super::guardian::{kill_group, shell};
use super::running::{Running, Spawned};
use super::stream::Stream;
use super::{Captured, ChildError, Confinement, End, Finished, Limits, Supervisor};
use crate::host;
use crate::preload::{Accesses, Conditions, SharedFile};

/// Runs one child at a time, always in the same process group, and kills the group after each.
///
/// A group that the child itself founds is killed too. A process group for tests, or a session, also kills
/// every other descendant; any other leaves a build tool its daemon.
///
/// A command that sets `PATH` or clears the environment should name its program by a path, or the
/// standard library starts it with a slow `fork`.
#[derive(Debug)]
pub struct ProcessGroup {
    supervisor: Supervisor,
    /// Dead but unreaped: no signal can remove it, so the group and its id last as long as the process group.
    leader: Child,
    pub(super) descendants: Option<Descendants>,
    confinement: Confinement,
    writable: Vec<Utf8PathBuf>,
    shared: Option<SharedFile>,
}

impl ProcessGroup {
    pub(super) fn open(supervisor: Supervisor) -> Result<Self, ChildError> {
        let leader = host::spawn_tagged(&mut shell(""), None)?;
        let process_group = Self {
            supervisor,
            leader,
            descendants: None,
            confinement: Confinement::None,
            writable: Vec::new(),
            shared: None,
        };
        process_group.supervisor.guardian().guard(process_group.group())?;
        Ok(process_group)
    }

    pub(super) fn confine(
        &mut self,
        confinement: Confinement,
        writable: Vec<Utf8PathBuf>,
        shared: Option<SharedFile>,
    ) -> io::Result<()> {
        (self.confinement, self.writable, self.shared) = (confinement, writable, shared);
        self.follow_descendants()
    }

    pub(super) fn follow_descendants(&mut self) -> io::Result<()> {
        if self.descendants.is_none() {
            let tag = self.descendants.insert(Descendants::new(self.group())).tag;
            self.supervisor.guardian().guard_tag(tag)?;
        }
        Ok(())
    }

    /// For the next run. A child that starts under the default conditions preloads nothing.
    /// Returns whether this process group can set any.
    pub fn set_conditions(&mut self, conditions: Conditions) -> Result<bool, ChildError> {
        Ok(self.shared.as_mut().map(|shared| shared.set(conditions)).transpose()?.is_some())
    }

    /// Since the conditions were set.
    pub fn accesses(&self) -> Accesses {
        self.shared.as_ref().map(SharedFile::accesses).unwrap_or_default()
    }

    /// Of the process group, of the group that `child` may have founded, and of any other descendant.
    pub(super) fn resident_bytes(&mut self, child: Pid) -> u64 {
        let groups = [Some(self.group()), Some(child)];
        let mut ours = self.descendants.as_mut().map(|it| it.find().clone()).unwrap_or_default();
        ours.extend(
            host::process_ids().into_iter().filter(|&id| groups.contains(&host::group_of(id))),
        );
        ours.into_iter().map(host::resident_bytes).sum()
    }

    pub(super) fn kill_descendants(&mut self) {
        kill_group(self.group());
        self.descendants.iter_mut().for_each(Descendants::kill);
    }

    /// What `getpgrp` answers in every child of this process group.
    pub fn group_id(&self) -> u32 {
        self.leader.id()
    }

    /// Runs a test, or anything else that may hang or print without end.
    pub fn run(&mut self, command: &mut Command, limits: Limits) -> Result<Finished, ChildError> {
        self.run_keeping(command, limits, Finished::OUTPUT_BYTES, None)
    }

    /// Like [`Self::run`], but keeps the last `bytes` of the output. To print more than
    /// `limit_mib` in all is an error.
    pub fn run_keeping(
        &mut self,
        command: &mut Command,
        limits: Limits,
        bytes: usize,
        limit_mib: Option<usize>,
    ) -> Result<Finished, ChildError> {
        let (mut output, writer) = Stream::tail(bytes)?;
        output.allow(limit_mib.map_or(u64::MAX, |limit| (limit as u64) << 20));
        let writers = [writer.try_clone()?, writer];
        let started = Instant::now();
        let end = self.supervise(command, writers, &mut [&mut output], limits)?;
        if let Some(limit_mib) = limit_mib.filter(|_| output.has_overflowed()) {
            return Err(ChildError::TooMuchOutput { program: program(command), limit_mib });
        }
        Ok(Finished { end, output: output.into_bytes(), elapsed: started.elapsed() })
    }

    /// Runs a tool whose standard output is needed whole.
    pub fn capture(&mut self, command: &mut Command) -> Result<Captured, ChildError> {
        self.capture_within(command, Limits::default())
    }

    pub fn capture_within(
        &mut self,
        command: &mut Command,
        limits: Limits,
    ) -> Result<Captured, ChildError> {
        let (mut stdout, stdout_writer) = Stream::whole(Captured::STDOUT_BYTES)?;
        let (mut stderr, stderr_writer) = Stream::tail(Captured::STDERR_BYTES)?;
        let writers = [stdout_writer, stderr_writer];
        let streams = &mut [&mut stdout, &mut stderr];
        let end = self.supervise(command, writers, streams, limits)?;
        if stdout.has_overflowed() {
            let limit_mib = Captured::STDOUT_BYTES >> 20;
            return Err(ChildError::TooMuchOutput { program: program(command), limit_mib });
        }
        Ok(Captured { end, stdout: stdout.into_bytes(), stderr: stderr.into_bytes() })
    }

    fn supervise(
        &mut self,
        command: &mut Command,
        writers: [PipeWriter; 2],
        streams: &mut [&mut Stream],
        limits: Limits,
    ) -> Result<End, ChildError> {
        let child = Spawned::from(self.start(command, Stdio::null(), writers)?);
        let end = Running::new(self, child).finish(streams, limits)?;
        self.supervisor.check_not_interrupted()?;
        Ok(end)
    }

    pub(super) fn start(
        &mut self,
        command: &mut Command,
        stdin: Stdio,
        [stdout, stderr]: [PipeWriter; 2],
    ) -> Result<Child, ChildError> {
        self.supervisor.check_not_interrupted()?;
        host::fix_address_space();
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        command.process_group(self.group().as_raw_nonzero().get());
        for name in self.supervisor.withheld() {
            // A value that the command has of its own comes from the project.
            if command.get_envs().all(|(own, _)| own != name.as_str()) {
                command.env_remove(name);
            }
        }
        if let Some(shared) =
            self.shared.as_ref().filter(|it| it.conditions != Conditions::default())
        {
            shared.preload(command);
        }
        let tag = self.descendants.as_ref().map(|it| it.tag);
        let spawned = self.confinement.spawn(&self.writable, || spawn(command, tag));
        if let (Ok(child), Some(descendants)) = (&spawned, &mut self.descendants) {
            descendants.begin_after(Pid::from_child(child));
        }
        // The command would keep the pipes open for as long as the caller keeps it.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        spawned.map_err(|source| start_error(command, source))
    }

    pub(super) fn supervisor(&self) -> &Supervisor {
        &self.supervisor
    }

    pub(super) fn group(&self) -> Pid {
        Pid::from_child(&self.leader)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        kill_group(self.group());
        self.descendants.iter().for_each(|it| self.supervisor.guardian().release_tag(it.tag));
        self.supervisor.guardian().release(self.group());
        let _ = self.leader.wait();
    }
}

/// A program that was just written is busy while another thread's new child, not yet past its
/// `exec`, holds a copy of the descriptor that wrote it.
fn spawn(command: &mut Command, tag: Option<u64>) -> io::Result<Child> {
    for _ in 0..100 {
        match host::spawn_tagged(command, tag) {
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => {
                thread::sleep(Duration::from_millis(5));
            }
            result => return result,
        }
    }
    host::spawn_tagged(command, tag)
}

fn start_error(command: &Command, source: io::Error) -> ChildError {
    let program = program(command);
    match command.get_current_dir() {
        Some(folder) if !folder.is_dir() => {
            ChildError::NoFolder { program, folder: folder.display().to_string() }
        }
        _ if source.kind() == ErrorKind::NotFound => ChildError::NotFound { program },
        _ => ChildError::Start { program, source },
    }
}

fn program(command: &Command) -> String {
    command.get_program().to_string_lossy().into_owned()
}
