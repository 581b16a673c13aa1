//! mutare's side of the library in `library`, which fixes what a test draws from the system.

#[path = "library/layout.rs"]
pub(crate) mod layout;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::net::Ipv4Addr;
use std::num::NonZero;
use std::os::unix::fs::FileExt;
use std::process::Command;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};

use crate::paths;
use crate::users::{LockedOut, UserId};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));
const LIBRARY_NAME: &str = "libmutare-preload.so";
const HEADER_BYTES: usize = layout::WORDS * size_of::<u64>();
const MOST_ENTRIES: u64 = 200_000;
/// The kernel dates files by a clock that lags by up to a tick.
const TICK: Duration = Duration::from_millis(10);

/// What one run gets in place of the system's own. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    /// The seed of every random byte that the run draws.
    pub seed: Option<NonZero<u64>>,
    /// Where the run's clock starts. A date that has passed has no effect.
    pub date: Option<SystemTime>,
    /// Has no effect without a `date`.
    pub timer: Timer,
    /// Makes every stack so many times larger.
    pub stack_factor: Option<NonZero<u64>>,
    pub log: Log,
}

/// Which [`Accesses`] of a run are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Log {
    #[default]
    Off,
    /// Every test asks for variables, so a log of those would slow a quick one down.
    WithoutVariables,
    Full,
}

/// Whether the monotonic clock's first reading follows from the date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Timer {
    #[default]
    Real,
    Fixed,
    /// The first thread to read the clock is a test harness's, and its readings do not count.
    FixedAfterTheHarness,
}

/// What a logged run wanted of its machine. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Accesses {
    /// Writes that confinement refused, and that this user could otherwise make.
    pub refused: BTreeSet<Utf8PathBuf>,
    pub missing: BTreeSet<Utf8PathBuf>,
    /// What the run read or started.
    pub opened: BTreeSet<Utf8PathBuf>,
    /// What the run found to exist, by `stat` or `access`.
    pub found: BTreeSet<Utf8PathBuf>,
    /// The ports and sockets that the run called, and did not serve itself.
    pub services: BTreeSet<String>,
    pub listed: BTreeSet<Utf8PathBuf>,
    /// The variables that the run's first process read and found.
    pub variables: BTreeSet<String>,
    /// The variables that any of its processes asked for, set or not.
    pub asked: BTreeSet<String>,
    pub has_read_the_date: bool,
    /// All sleeps of a tenth of a second or more, as they were asked for.
    pub slept: Duration,
    /// Whether the run started a program, which may have read anything unseen.
    pub has_children: bool,
    /// Whether the log ran out of room or was lost.
    pub is_partial: bool,
}

impl Accesses {
    /// For another process of the same test.
    pub fn add(&mut self, other: Self) {
        let Self { refused, missing, opened, found, services, listed, variables, asked, .. } =
            other;
        self.refused.extend(refused);
        self.missing.extend(missing);
        self.opened.extend(opened);
        self.found.extend(found);
        self.services.extend(services);
        self.listed.extend(listed);
        self.variables.extend(variables);
        self.asked.extend(asked);
        self.has_read_the_date |= other.has_read_the_date;
        self.slept += other.slept;
        self.has_children |= other.has_children;
        self.is_partial |= other.is_partial;
    }
}

/// The command and its children then serve each fixed TCP port of localhost at `address`, and
/// call it there if they serve it. A port of every address is served at the next one.
pub fn serve_fixed_ports_at(command: &mut Command, address: Ipv4Addr) {
    command.env(layout::LOOPBACK, address.to_string());
}

/// Puts the library in `folder`. Returns whether there is one for this target.
pub(crate) fn install(folder: &Utf8Path) -> io::Result<bool> {
    fs::write(folder.join(LIBRARY_NAME), LIBRARY).map(|()| !LIBRARY.is_empty())
}

/// The file, beside the library, that one group's processes share with mutare.
#[derive(Debug)]
pub(crate) struct SharedFile {
    file: File,
    path: Utf8PathBuf,
    conditions: Conditions,
}

impl SharedFile {
    pub(crate) fn create(path: Utf8PathBuf) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(true).open(&path)?;
        file.set_len(HEADER_BYTES as u64)?;
        Ok(Self { file, path, conditions: Conditions::default() })
    }

    pub(crate) fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Starts the draws, the clock and the log anew, also for processes that are running.
    pub(crate) fn set(&mut self, conditions: Conditions) -> io::Result<()> {
        let nanos = |time: SystemTime| {
            time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64
        };
        let mut words = [0; layout::WORDS];
        words[layout::SEED] = conditions.seed.map_or(0, NonZero::get);
        words[layout::DATE] = conditions.date.map_or(0, nanos);
        words[layout::STARTED] = nanos(SystemTime::now() - TICK);
        words[layout::LOG_ROOM] = if conditions.log == Log::Off { 0 } else { MOST_ENTRIES };
        words[layout::LOGS_VARIABLES] = (conditions.log == Log::Full).into();
        words[layout::STACK_FACTOR] = conditions.stack_factor.map_or(1, NonZero::get);
        words[layout::TIMER] = match conditions.date.map(|_| conditions.timer) {
            None | Some(Timer::Real) => layout::TIMER_REAL,
            Some(Timer::Fixed) => layout::TIMER_FIXED,
            Some(Timer::FixedAfterTheHarness) => layout::TIMER_AWAITS_THE_HARNESS,
        };
        (words[layout::DRAWS], words[layout::AHEAD], words[layout::TIMER_AHEAD]) = (0, 0, 0);
        if std::mem::replace(&mut self.conditions, conditions).log != Log::Off {
            self.file.set_len(HEADER_BYTES as u64)?;
        }
        self.file.write_all_at(words.map(u64::to_ne_bytes).as_flattened(), 0)
    }

    pub(crate) fn preload(&self, command: &mut Command) {
        if self.conditions == Conditions::default() {
            return;
        }
        let mut library = self.path.with_file_name(LIBRARY_NAME);
        // The loader splits LD_PRELOAD at spaces too, but not its list of folders.
        if library.as_str().contains(' ') {
            library.pop();
            append(command, "LD_LIBRARY_PATH", library.as_str());
            library = LIBRARY_NAME.into();
        }
        append(command, "LD_PRELOAD", library.as_str());
        command.env(layout::VARIABLE, &self.path);
    }

    pub(crate) fn accesses(&self) -> Result<Accesses, LockedOut> {
        let mut accesses = Accesses::default();
        if self.conditions.log == Log::Off {
            return Ok(accesses);
        }
        let bytes = fs::read(&self.path).unwrap_or_default();
        let Some((header, log)) = bytes.split_at_checked(HEADER_BYTES) else {
            return Ok(Accesses { is_partial: true, ..accesses });
        };
        let word = |position: usize| u64::from_ne_bytes(header.as_chunks().0[position]);
        if let user @ 1.. = word(layout::LOCKED_OUT_USER) {
            return Err(LockedOut(UserId(user as u32)));
        }
        accesses.has_read_the_date = word(layout::READ_THE_DATE) != 0;
        accesses.slept = Duration::from_nanos(word(layout::SLEPT));
        accesses.is_partial = word(layout::LOG_ROOM) == 0;
        let entries = log.split(|byte| *byte == 0).filter_map(|entry| {
            let (kind, rest) = entry.split_first()?;
            Some((*kind, str::from_utf8(rest).ok()?.split_once(' ')?))
        });
        let (mut first, mut served) = (None, BTreeSet::new());
        for (kind, (process, text)) in entries {
            let (path, is_first) =
                (|| paths::normalise(text.into()), *first.get_or_insert(process) == process);
            if matches!(kind, layout::READ_VARIABLE | layout::UNSET_VARIABLE) {
                accesses.asked.insert(text.into());
            }
            match kind {
                layout::WAITED => accesses.has_children = true,
                layout::REFUSED => accesses.refused.extend(paths::resolve(text.into())),
                layout::MISSING => drop(accesses.missing.insert(path())),
                layout::NO_PROGRAM => accesses.missing.extend(paths::places_of_a_program(text)),
                layout::LISTED => drop(accesses.listed.insert(path())),
                layout::OPENED => drop(accesses.opened.insert(path())),
                layout::FOUND => drop(accesses.found.insert(path())),
                layout::CONNECTED => drop(accesses.services.insert(text.into())),
                layout::LISTENED => drop(served.insert(text)),
                layout::FORK_POINT if is_first => (first, accesses.variables) = (None, [].into()),
                layout::READ_VARIABLE if is_first => drop(accesses.variables.insert(text.into())),
                _ => {}
            }
        }
        accesses.services.retain(|service| !served.contains(service.as_str()));
        accesses.refused.retain(|path| may_be_written(path));
        Ok(accesses)
    }
}

impl Drop for SharedFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn may_be_written(path: &Utf8Path) -> bool {
    let nearest = path.ancestors().find(|it| it.exists()).unwrap_or(path);
    rustix::fs::access(nearest.as_std_path(), rustix::fs::Access::WRITE_OK).is_ok()
}

/// Adds an entry to a list that the command has, or would inherit.
fn append(command: &mut Command, name: &str, entry: &str) {
    let own =
        command.get_envs().find(|(key, _)| *key == name).map(|(_, it)| it.map(OsStr::to_owned));
    let list = own.unwrap_or_else(|| std::env::var_os(name)).unwrap_or_default();
    let list = list.to_string_lossy();
    let others =
        list.split(':').filter(|it| !it.is_empty() && *it != entry && !it.ends_with(LIBRARY_NAME));
    command.env(name, Vec::from_iter(others.chain([entry])).join(":"));
}
