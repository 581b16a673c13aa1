//! The process that kills every child if mutare dies without a chance to.
//!
//! There is no race at spawn: a new child holds a copy of the guardian's pipe until its `exec`,
//! and by then it has joined its group.

use std::collections::HashSet;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::host::spawn_tagged;

#[derive(Debug)]
pub(super) struct Guardian {
    process: Child,
    groups: HashSet<Pid>,
}

impl Guardian {
    pub(super) fn start() -> io::Result<Self> {
        let process = spawn_tagged(shell(include_str!("guardian.sh")).stdin(Stdio::piped()), None)?;
        Ok(Self { process, groups: HashSet::new() })
    }

    /// The process whose id names `group` must stay unreaped until [`Self::release`], so that the
    /// id cannot pass to a stranger.
    pub(super) fn guard(&mut self, group: Pid) -> io::Result<()> {
        self.tell('+', group).map_err(|_| {
            io::Error::other("the shell that guards them was killed, perhaps by a test or a mutant")
        })?;
        self.groups.insert(group);
        Ok(())
    }

    pub(super) fn release(&mut self, group: Pid) {
        if self.groups.remove(&group) {
            // A guardian that cannot be told is dead, and kills nothing.
            let _ = self.tell('-', group);
        }
    }

    /// Guards the descendants with this tag, which may have left their process group.
    pub(super) fn guard_tag(&mut self, tag: u64) -> io::Result<()> {
        self.tell('+', format_args!("t{tag}"))
    }

    pub(super) fn release_tag(&mut self, tag: u64) {
        let _ = self.tell('-', format_args!("t{tag}"));
    }

    pub(super) fn kill_all(&self) {
        self.groups.iter().copied().for_each(kill_group);
    }

    fn tell(&mut self, change: char, entry: impl std::fmt::Display) -> io::Result<()> {
        let input = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(format!("{change} {entry}\n").as_bytes())
    }
}

impl Drop for Guardian {
    fn drop(&mut self) {
        // `wait` closes the guardian's input first, which ends it.
        let _ = self.process.wait();
    }
}

pub(super) fn kill_group(group: Pid) {
    // The kill fails when nobody in the group is alive, which is the aim.
    let _ = kill_process_group(group, Signal::KILL);
}

/// A silent shell that leads a new process group.
pub(super) fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).env_clear().current_dir("/").process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guardian_that_was_killed_is_named_as_the_cause() {
        let mut guardian = Guardian::start().unwrap();
        let group = Pid::from_child(&guardian.process);
        guardian.process.kill().unwrap();
        // Its pipe takes more until it is quite dead.
        let error = std::iter::repeat_with(|| guardian.guard(group)).find_map(Result::err).unwrap();
        assert!(error.to_string().contains("was killed"), "{error}");
    }
}
