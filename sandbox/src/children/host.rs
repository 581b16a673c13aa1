//! What supervision needs from the kernel, and does without where it is not Linux.

use std::io;

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

pub(super) use platform::{exit_notice, fix_address_space, processes, resident_bytes};

pub(super) struct Process {
    pub(super) id: Pid,
    pub(super) parent: Pid,
    pub(super) group: Pid,
}

pub(super) fn forbid_core_dumps() -> io::Result<()> {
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
    use rustix::process::{Pid, PidfdFlags, pidfd_open};

    use super::Process;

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

    pub(crate) fn resident_bytes(groups: &[Pid]) -> u64 {
        // Kernel threads are in group 0, which the `Pid` of rustix cannot hold.
        let group_of = |pid| nix::unistd::getpgid(Some(nix::unistd::Pid::from_raw(pid))).ok();
        let is_ours = |group: i32| groups.iter().any(|ours| ours.as_raw_nonzero().get() == group);
        let pages: u64 = (fs::read_dir("/proc").into_iter().flatten().flatten())
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .filter(|&pid| group_of(pid).is_some_and(|group| is_ours(group.as_raw())))
            .filter_map(resident_pages)
            .sum();
        pages * page_size() as u64
    }

    pub(in super::super) fn processes() -> Vec<Process> {
        let pid = |text: &str| Pid::from_raw(text.parse().ok().filter(|&raw| raw > 0)?);
        let describe = |entry: fs::DirEntry| {
            let id = pid(entry.file_name().to_str()?)?;
            let stat = fs::read(entry.path().join("stat")).ok()?;
            // The name before the last bracket may hold anything. The state follows it.
            let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
            let mut fields = after_name.split_whitespace().skip(1).map(pid);
            Some(Process { id, parent: fields.next()??, group: fields.next()?? })
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(describe).collect()
    }

    fn resident_pages(pid: i32) -> Option<u64> {
        fs::read_to_string(format!("/proc/{pid}/statm")).ok()?.split(' ').nth(1)?.parse().ok()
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

    pub(in super::super) fn processes() -> Vec<super::Process> {
        Vec::new()
    }

    pub(crate) fn resident_bytes(_: &[Pid]) -> u64 {
        0
    }
}
