//! What Linux offers: `/proc`, pidfds, Landlock and inotify.

#[path = "linux_changes.rs"]
mod changes;
#[path = "linux_deadlock.rs"]
mod deadlock;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};
use nix::sys::personality::{self, Persona};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::fs::{XattrFlags, setxattr};
use rustix::io::{Errno, ioctl_fionread, read};
use rustix::param::page_size;
use rustix::process::{Pid, PidfdFlags, Resource, Rlimit, getrlimit, pidfd_open, setrlimit};

pub(crate) use self::changes::ChangeNotice;
pub(crate) use self::deadlock::is_deadlocked;
use crate::users::UserId;

/// Gives the folder an access list, by which only its owner and `users` can enter it.
pub(crate) fn let_users_enter(folder: &Utf8Path, users: &BTreeSet<UserId>) -> io::Result<()> {
    const VERSION: u32 = 2;
    // The kinds of entry, in the order that the kernel demands.
    const OWNER: u32 = 0x01;
    const USER: u32 = 0x02;
    const GROUP: u32 = 0x04;
    const MASK: u32 = 0x10;
    const OTHERS: u32 = 0x20;
    let entry = |kind: u32, rights: u32, id: u32| [rights << 16 | kind, id];
    let mut entries = vec![entry(OWNER, 0o7, 0)];
    entries.extend(users.iter().map(|user| entry(USER, 0o5, user.0)));
    entries.extend([entry(GROUP, 0, 0), entry(MASK, 0o5, 0), entry(OTHERS, 0, 0)]);
    let words = [VERSION].into_iter().chain(entries.into_flattened());
    let list: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
    Ok(setxattr(folder.as_str(), "system.posix_acl_access", &list, XattrFlags::empty())?)
}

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
    let length = fs::File::open(path).and_then(|file| Ok(read(file, &mut bytes)?));
    String::from_utf8_lossy(&bytes[..length.unwrap_or(0)]).into_owned()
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
    sizes.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0) * page_size() as u64
}

/// 0 if the process is gone.
pub(crate) fn thread_count(id: Pid) -> usize {
    fs::read_dir(format!("/proc/{id}/task")).map_or(0, Iterator::count)
}

/// Keeps this thread and all that it starts from writing outside `writable`, and with `signals`
/// from signalling other processes.
pub(crate) fn confine_thread(writable: &[Utf8PathBuf], signals: bool) -> io::Result<()> {
    /// Ordinary programs write to these, and they hold no file of the user's.
    const DEVICES: [&str; 8] = [
        "/dev/full",
        "/dev/null",
        "/dev/ptmx",
        "/dev/pts",
        "/dev/random",
        "/dev/tty",
        "/dev/urandom",
        "/dev/zero",
    ];
    let restrict = || {
        // The first version of Landlock refuses every move between folders.
        let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let mut ruleset = required.handle_access(AccessFs::from_write(ABI::V2))?;
        if signals {
            ruleset = ruleset.scope(Scope::Signal)?;
        }
        let writes = AccessFs::from_write(ABI::V3);
        let paths = writable.iter().map(|path| path.as_str()).chain(DEVICES);
        let ruleset = ruleset.set_compatibility(CompatLevel::BestEffort).handle_access(writes)?;
        ruleset.create()?.add_rules(path_beneath_rules(paths, writes))?.restrict_self()
    };
    restrict().map(drop).map_err(|error: RulesetError| io::Error::other(error))
}

/// A write through a memory map shows only as `CLOSE_WRITE`.
const WRITES: WatchFlags = WatchFlags::MODIFY
    .union(WatchFlags::CLOSE_WRITE)
    .union(WatchFlags::ATTRIB)
    .union(WatchFlags::CREATE)
    .union(WatchFlags::DELETE)
    .union(WatchFlags::DELETE_SELF)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::MOVE_SELF);

/// The kernel's notice of writes to a set of folders.
#[derive(Debug)]
pub(crate) struct WriteWatch(OwnedFd);

impl WriteWatch {
    pub(crate) fn start() -> io::Result<Self> {
        Ok(Self(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?))
    }

    pub(crate) fn add(&self, folders: impl Iterator<Item = Utf8PathBuf>) -> io::Result<()> {
        for folder in folders {
            let flags = WRITES | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW;
            inotify::add_watch(&self.0, folder.as_std_path(), flags)?;
        }
        Ok(())
    }

    /// Events stay unread, so every thread gets the same answer. An overflow is an event.
    pub(crate) fn has_events(&self) -> bool {
        ioctl_fionread(&self.0) != Ok(0)
    }

    /// Drops the events so far, and ends even if more keep coming.
    pub(crate) fn clear(&self) {
        let pending = ioctl_fionread(&self.0).unwrap_or(0);
        let _ = read(&self.0, vec![0; pending as usize].as_mut_slice());
    }
}

/// The kernel's notice of reads in one folder.
pub(crate) struct ReadNotice(OwnedFd);

impl ReadNotice {
    pub(crate) fn start(folder: &Utf8Path) -> io::Result<Self> {
        let watch = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        inotify::add_watch(&watch, folder.as_std_path(), WatchFlags::CLOSE_NOWRITE)?;
        Ok(Self(watch))
    }

    pub(crate) fn names_read(&self) -> io::Result<Vec<String>> {
        let (mut buffer, mut names) = ([MaybeUninit::uninit(); 4096], Vec::new());
        let mut events = inotify::Reader::new(&self.0, &mut buffer);
        loop {
            match events.next() {
                Ok(event) => names.extend(event.file_name().map(|it| it.to_string_lossy().into())),
                Err(Errno::AGAIN) => return Ok(names),
                Err(error) => return Err(error.into()),
            }
        }
    }
}

/// The kernel's notice of what is opened in some folders, or moved out of them.
#[derive(Debug)]
pub(crate) struct OpenNotice(OwnedFd);

impl OpenNotice {
    pub(crate) fn start() -> io::Result<Self> {
        Ok(Self(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?))
    }

    /// Gives the number that the folder's events have.
    pub(crate) fn add(&self, folder: &Utf8Path) -> io::Result<i32> {
        let flags = WatchFlags::OPEN | WatchFlags::MOVED_FROM | WatchFlags::DONT_FOLLOW;
        Ok(inotify::add_watch(&self.0, folder.as_std_path(), flags)?)
    }

    /// Hands over each folder's number with the name of an entry. Fails if any event was lost.
    pub(crate) fn drain(&self, mut each: impl FnMut(i32, &str)) -> io::Result<()> {
        let mut buffer = [MaybeUninit::uninit(); 16384];
        let mut events = inotify::Reader::new(&self.0, &mut buffer);
        loop {
            match events.next() {
                Ok(event) if event.events().contains(inotify::ReadFlags::QUEUE_OVERFLOW) => {
                    return Err(Errno::OVERFLOW.into());
                }
                Ok(event) => {
                    event.file_name().inspect(|name| each(event.wd(), &name.to_string_lossy()));
                }
                Err(Errno::AGAIN) => return Ok(()),
                Err(error) => return Err(error.into()),
            }
        }
    }
}
