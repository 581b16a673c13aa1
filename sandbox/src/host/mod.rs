//! What supervision needs from the kernel, and does without where it is not Linux.

use std::io;
use std::process::{Child, Command};

use parking_lot::Mutex;
pub(crate) use platform::{
    exit_notice, fix_address_space, group_of, is_alive_with_tag, last_process_id, process_ids,
    resident_bytes,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Every child is started through here. A child inherits this process's limits, so for a moment the
/// tag is set on all of mutare, and no other thread may start one.
pub(crate) fn spawn_tagged(command: &mut Command, tag: Option<u64>) -> io::Result<Child> {
    static SPAWNING: Mutex<()> = Mutex::new(());
    let _alone = SPAWNING.lock();
    platform::with_tag(tag, || command.spawn())
}

pub(crate) fn forbid_core_dumps() -> io::Result<()> {
    // One byte is too small for a core file. Unlike zero, it also stops Linux from piping the dump
    // to a crash reporter.
    let maximum = getrlimit(Resource::Core).maximum;
    let current = Some(maximum.map_or(1, |maximum| maximum.min(1)));
    Ok(setrlimit(Resource::Core, Rlimit { current, maximum })?)
}

#[cfg(target_os = "linux")]
mod platform {
    use std::cell::Cell;
    use std::fs;
    use std::os::fd::OwnedFd;

    use nix::sys::personality::{self, Persona};
    use rustix::param::page_size;
    use rustix::process::{Pid, PidfdFlags, Resource, Rlimit, getrlimit, pidfd_open, setrlimit};

    /// A descriptor that becomes readable when the process exits.
    pub(crate) fn exit_notice(pid: Pid) -> Option<OwnedFd> {
        pidfd_open(pid, PidfdFlags::empty()).ok()
    }

    /// Turns address-space randomisation off for the children of this thread, so that a test that
    /// depends on addresses gives one answer. Some containers forbid it.
    pub(crate) fn fix_address_space() {
        thread_local!(static TRIED: Cell<bool> = const { Cell::new(false) });
        if !TRIED.replace(true) {
            let _ = personality::get()
                .and_then(|persona| personality::set(persona | Persona::ADDR_NO_RANDOMIZE));
        }
    }

    /// Under a hard limit on locks there is no tag, and only process groups are followed.
    pub(super) fn with_tag<T>(tag: Option<u64>, spawn: impl FnOnce() -> T) -> T {
        let usual = getrlimit(Resource::Locks);
        let _ = setrlimit(Resource::Locks, Rlimit { current: tag.or(usual.current), ..usual });
        let spawned = spawn();
        let _ = setrlimit(Resource::Locks, usual);
        spawned
    }

    /// False for a thread's id, and for mutare itself.
    pub(crate) fn is_alive_with_tag(id: Pid, tag: u64) -> bool {
        let has_line = |file: &str, name: &str, holds: &dyn Fn(&str) -> bool| {
            read_once(&format!("/proc/{id}/{file}"))
                .lines()
                .find_map(|it| it.strip_prefix(name)?.split_whitespace().next())
                .is_some_and(holds)
        };
        // Most ids are gone, and this is the quickest way to learn so.
        group_of(id).is_some()
            && has_line("limits", "Max file locks", &|limit| limit.parse() == Ok(tag))
            && id != rustix::process::getpid()
            && has_line("status", "Tgid:", &|process| process == id.to_string())
            && (has_line("status", "State:", &|state| state != "Z")
                || has_line("status", "Threads:", &|threads| threads != "1"))
    }

    /// The start of a file of `/proc`, in one system call: these are read after every test.
    fn read_once(path: &str) -> String {
        let mut bytes = [0; 4096];
        let read = fs::File::open(path).and_then(|file| Ok(rustix::io::read(file, &mut bytes)?));
        String::from_utf8_lossy(&bytes[..read.unwrap_or(0)]).into_owned()
    }

    /// The id that was last given to a process or a thread, or 0 if that is not known.
    pub(crate) fn last_process_id() -> i32 {
        let load = read_once("/proc/loadavg");
        load.split_whitespace().next_back().and_then(|id| id.parse().ok()).unwrap_or(0)
    }

    pub(crate) fn process_ids() -> Vec<Pid> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|it| Pid::from_raw(it.file_name().to_str()?.parse().ok()?)).collect()
    }

    pub(crate) fn group_of(id: Pid) -> Option<Pid> {
        // Kernel threads are in group 0, for which rustix would panic.
        let id = nix::unistd::Pid::from_raw(id.as_raw_nonzero().get());
        Pid::from_raw(nix::unistd::getpgid(Some(id)).ok()?.as_raw())
    }

    pub(crate) fn resident_bytes(id: Pid) -> u64 {
        let sizes = fs::read_to_string(format!("/proc/{id}/statm")).unwrap_or_default();
        sizes.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0)
            * page_size() as u64
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::os::fd::OwnedFd;

    use rustix::process::Pid;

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
}
