//! Stand-ins for systems other than Linux: no memory cap, no confinement and no descendants.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::OwnedFd;

use camino::{Utf8Path, Utf8PathBuf};
use rustix::process::Pid;

use crate::users::UserId;

pub(crate) fn exit_notice(_: Pid) -> Option<OwnedFd> {
    None
}

pub(crate) fn fix_address_space() {}

pub(super) fn with_tag<T>(_: Option<u64>, spawn: impl FnOnce() -> T) -> T {
    spawn()
}

pub(crate) fn is_alive_with_tag(_: Pid, _: u64) -> bool {
    false
}

pub(crate) fn is_deadlocked(_: Pid) -> bool {
    false
}

pub(crate) fn last_process_id() -> i32 {
    0
}

pub(crate) fn process_ids() -> Vec<Pid> {
    Vec::new()
}

pub(crate) fn group_of(_: Pid) -> Option<Pid> {
    None
}

pub(crate) fn resident_bytes(_: Pid) -> u64 {
    0
}

pub(crate) fn thread_count(_: Pid) -> usize {
    0
}

pub(crate) fn confine_thread(_: &[Utf8PathBuf], _: bool) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn let_users_enter(_: &Utf8Path, _: &BTreeSet<UserId>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[derive(Debug)]
pub(crate) enum WriteWatch {}

impl WriteWatch {
    pub(crate) fn start() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn add(&self, _: impl Iterator<Item = Utf8PathBuf>) -> io::Result<()> {
        match *self {}
    }

    pub(crate) fn has_events(&self) -> bool {
        match *self {}
    }

    pub(crate) fn clear(&self) {
        match *self {}
    }
}

pub(crate) enum ReadNotice {}

impl ReadNotice {
    pub(crate) fn start(_: &Utf8Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn names_read(&self) -> io::Result<Vec<String>> {
        match *self {}
    }
}

#[derive(Debug)]
pub(crate) enum OpenNotice {}

impl OpenNotice {
    pub(crate) fn start() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn add(&self, _: &Utf8Path) -> io::Result<i32> {
        match *self {}
    }

    pub(crate) fn drain(&self, _: impl FnMut(i32, &str)) -> io::Result<()> {
        match *self {}
    }
}

#[derive(Debug)]
pub(crate) enum ChangeNotice {}

impl ChangeNotice {
    pub(crate) fn start() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn add(&self, _: &std::path::Path, _: &std::fs::Metadata) -> io::Result<i32> {
        match *self {}
    }

    pub(crate) fn drain(&self, _: impl FnMut(i32, &std::ffi::OsStr, bool)) -> io::Result<()> {
        match *self {}
    }
}
