//! Finds all that a child has started, whatever group, session or environment it took.
//!
//! Descendants inherit a tag: a random limit on file locks, which Linux does not enforce.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::host;

/// Past this many new ids, it is quicker to list the processes.
const MOST_IDS: i32 = 500;
/// After this long, the ids may have gone all the way round.
const STALE: Duration = Duration::from_secs(1);
/// A process that cannot die, as on a lost network drive, is waited for only this long.
const KILL_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct Descendants {
    pub(super) tag: u64,
    /// Fork servers, which outlive the runs that they serve.
    pub(super) spared: HashSet<Pid>,
    known: HashSet<Pid>,
    /// The first id that has not been looked at, and since when.
    next: (i32, Instant),
}

impl Descendants {
    pub(super) fn new(group: Pid) -> Self {
        // Far above any limit that somebody would set, and below "unlimited".
        let tag = RandomState::new().hash_one(group) >> 2 | 1 << 62;
        Self { tag, spared: HashSet::new(), known: HashSet::new(), next: (0, Instant::now()) }
    }

    /// Skips the ids up to a child that has just started. The caller watches the child itself.
    pub(super) fn begin_after(&mut self, child: Pid) {
        self.next = (child.as_raw_nonzero().get() + 1, Instant::now());
    }

    /// The descendants that are alive.
    pub(super) fn find(&mut self) -> &HashSet<Pid> {
        let (last, (first, since)) = (host::last_process_id(), self.next);
        let new = match last - first {
            -1..MOST_IDS if since.elapsed() < STALE => {
                (first..=last).filter_map(Pid::from_raw).collect()
            }
            _ => host::process_ids(),
        };
        self.next = (last + 1, Instant::now());
        self.known.extend(new);
        self.known
            .retain(|&id| !self.spared.contains(&id) && host::is_alive_with_tag(id, self.tag));
        &self.known
    }

    /// Returns once all are dead, so that none holds a port or writes a file during the next test.
    pub(super) fn kill(&mut self) {
        let (started, mut empty_scans) = (Instant::now(), 0);
        // If a process forks and exits during a scan, only the next scan finds its child.
        while empty_scans < 2 && started.elapsed() < KILL_TIMEOUT {
            let found = self.find();
            empty_scans = if found.is_empty() { empty_scans + 1 } else { 0 };
            for &id in found {
                let _ = kill_process(id, Signal::KILL);
                std::thread::yield_now();
            }
        }
    }
}
