//! All that differs between operating systems.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod platform;

use std::io;
use std::process::{Child, Command};

use parking_lot::Mutex;
pub(crate) use platform::*;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Starts every child. The tag is a limit, which a child inherits, so for a moment it is set on all
/// of mutare, and no other thread may start a child.
pub(crate) fn spawn_tagged(command: &mut Command, tag: Option<u64>) -> io::Result<Child> {
    static SPAWNING: Mutex<()> = Mutex::new(());
    let _alone = SPAWNING.lock();
    platform::with_tag(tag, || command.spawn())
}

/// For a child that no supervisor starts. With `Command::spawn` it could get a test's tag, and be
/// killed with that test.
pub fn spawn_untagged(command: &mut Command) -> io::Result<Child> {
    spawn_tagged(command, None)
}

pub(crate) fn forbid_core_dumps() -> io::Result<()> {
    // One byte is too small for a core file. Unlike zero, it also stops Linux from piping the dump
    // to a crash reporter.
    let maximum = getrlimit(Resource::Core).maximum;
    let current = Some(maximum.map_or(1, |maximum| maximum.min(1)));
    Ok(setrlimit(Resource::Core, Rlimit { current, maximum })?)
}
