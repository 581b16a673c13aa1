//! Starts children in one process group, and kills all that they leave behind.

use std::io::{self, ErrorKind, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use camino::Utf8PathBuf;
use rustix::process::Pid;

use super::descendants::Descendants;
use super::error::start_error;
use super::guardian::{kill_group, shell};
use super::stream::{Keep, Stream};
use super::{ChildError, Confinement, Deadlocks, Finished, Supervisor};
use crate::host;
use crate::preload::{Accesses, Conditions, SharedFile};

/// Runs one child at a time, always in the same process group, and kills the group after each.
///
/// A group that the child itself founds is killed too. For tests and sessions, so is every other
/// descendant. Otherwise a build tool keeps its daemon.
///
/// A command that sets `PATH` or clears the environment should name its program by a path, or the
/// standard library starts it with a slow `fork`.
#[derive(Debug)]
pub struct ProcessGroup {
    pub(super) supervisor: Supervisor,
    /// Dead but unreaped: no signal can remove it, so the group keeps its id until this is dropped.
    leader: Child,
    pub(super) descendants: Option<Descendants>,
    pub(super) confinement: Confinement,
    pub(super) deadlocks: Deadlocks,
    pub(super) writable: Vec<Utf8PathBuf>,
    pub(super) shared: Option<SharedFile>,
}

impl Supervisor {
    pub fn process_group(&self) -> Result<ProcessGroup, ChildError> {
        self.check_not_interrupted()?;
        let group = ProcessGroup {
            supervisor: self.clone(),
            leader: host::spawn_tagged(&mut shell(""), None)?,
            descendants: None,
            confinement: Confinement::None,
            deadlocks: Deadlocks::Wait,
            writable: Vec::new(),
            shared: None,
        };
        self.guardian().guard(group.id())?;
        Ok(group)
    }
}

impl ProcessGroup {
    pub(super) fn follow_descendants(&mut self) -> io::Result<()> {
        if self.descendants.is_none() {
            let tag = self.descendants.insert(Descendants::new(self.id())).tag;
            self.supervisor.guardian().guard_tag(tag)?;
        }
        Ok(())
    }

    pub fn set_deadlocks(&mut self, deadlocks: Deadlocks) {
        self.deadlocks = deadlocks;
    }

    /// For the next run. A child that starts under the default conditions preloads nothing.
    pub fn set_conditions(&mut self, conditions: Conditions) -> Result<(), ChildError> {
        Ok(self.shared.as_mut().map_or(Ok(()), |shared| shared.set(conditions))?)
    }

    /// What was logged since the conditions were set.
    pub fn accesses(&self) -> Result<Accesses, ChildError> {
        let unseen = || Ok(Accesses { is_partial: true, ..Accesses::default() });
        Ok(self.shared.as_ref().map_or_else(unseen, SharedFile::accesses)?)
    }

    /// The memory of this group, of one that `child` may have founded, and of other descendants.
    pub(super) fn resident_bytes(&mut self, child: Pid) -> u64 {
        let groups = [Some(self.id()), Some(child)];
        let mut ours = self.descendants.as_mut().map(|it| it.find().clone()).unwrap_or_default();
        let all = host::process_ids().into_iter();
        ours.extend(all.filter(|&id| groups.contains(&host::group_of(id))));
        ours.into_iter().map(host::resident_bytes).sum()
    }

    pub(super) fn kill_descendants(&mut self) {
        kill_group(self.id());
        self.descendants.iter_mut().for_each(Descendants::kill);
    }

    /// What `getpgrp` answers in every child of this process group.
    pub fn group_id(&self) -> u32 {
        self.leader.id()
    }

    /// Starts a child whose standard input is a socket. Returns our end of that, and the output.
    pub(super) fn start_with_socket(
        &mut self,
        command: &mut Command,
    ) -> Result<(Child, UnixStream, Stream), ChildError> {
        let (ours, theirs) = UnixStream::pair()?;
        let (output, writer) = Stream::pipe(Keep::Tail(Finished::OUTPUT_BYTES))?;
        let writers = [writer.try_clone()?, writer];
        Ok((self.start(command, OwnedFd::from(theirs).into(), writers)?, ours, output))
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
        command.process_group(self.id().as_raw_nonzero().get());
        for name in self.supervisor.withheld() {
            // A value that the command has of its own comes from the project.
            if command.get_envs().all(|(own, _)| own != name.as_str()) {
                command.env_remove(name);
            }
        }
        self.shared.iter().for_each(|shared| shared.preload(command));
        let tag = self.descendants.as_ref().map(|it| it.tag);
        let spawned = self.confinement.spawn(&self.writable, || spawn(command, tag));
        if let (Ok(child), Some(descendants)) = (&spawned, &mut self.descendants) {
            descendants.begin_after(Pid::from_child(child));
        }
        // The command would keep the child's ends open for as long as the caller keeps it.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        spawned.map_err(|source| start_error(command, source))
    }

    pub(super) fn id(&self) -> Pid {
        Pid::from_child(&self.leader)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        kill_group(self.id());
        self.descendants.iter().for_each(|it| self.supervisor.guardian().release_tag(it.tag));
        self.supervisor.guardian().release(self.id());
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
