//! What the jobs have found out about when a VM can be kept.

use std::collections::HashSet;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::vm::Vm;

/// A flaky test, or a mutant's damage to a database, can pass for a bad restore now and then.
const MOST_BAD_RESTORES: u32 = 3;
/// So can a flaky test, or one mutant's start, for a bad restart.
const MOST_BAD_RESTARTS: u32 = 6;

#[derive(Default)]
pub(super) struct Lessons {
    /// The tests that may leave something behind which no check sees.
    leaky: Mutex<HashSet<String>>,
    bad_restores: AtomicU32,
    bad_restarts: AtomicU32,
    /// Whether the tests pass beside a waiting VM that holds ports. `None` until that is tried.
    pub(super) has_room_for_two: Mutex<Option<bool>>,
}

impl Lessons {
    /// For a test that failed with no mutant on, and then passed in a new VM.
    pub(super) fn note_a_need_for_a_new_vm(&self, test: &str, was_restored: bool) {
        self.leaky.lock().insert(test.to_owned());
        if was_restored && self.bad_restores.fetch_add(1, Relaxed) + 1 == MOST_BAD_RESTORES {
            tracing::info!(
                "`{test}` passes only in a new VM, so from now on a VM that a test changes is replaced"
            );
        }
    }

    /// For a project that could not be stopped, or did not then pass with no mutant on.
    pub(super) fn note_a_bad_restart(&self, what: &str) {
        tracing::debug!("with no mutant on, the project {what}");
        if self.bad_restarts.fetch_add(1, Relaxed) + 1 == MOST_BAD_RESTARTS {
            tracing::info!(
                "the project does not start twice in one VM, so each start gets a new one"
            );
        }
    }

    /// `stopped` is `None` if not even a new VM could be stopped.
    pub(super) fn note_a_stop(&self, stopped: Option<Vm>) -> Option<Vm> {
        if stopped.is_none() {
            self.note_a_bad_restart("cannot be stopped");
        }
        stopped
    }

    pub(super) fn may_restart(&self) -> bool {
        self.bad_restarts.load(Relaxed) < MOST_BAD_RESTARTS
    }

    pub(super) fn is_leaky(&self, test: &str) -> bool {
        self.leaky.lock().contains(test)
    }

    pub(super) fn may_restore(&self) -> bool {
        self.bad_restores.load(Relaxed) < MOST_BAD_RESTORES
    }

    /// Whether the VM may wait while its job runs another.
    pub(super) fn may_keep(&self, vm: &Vm) -> bool {
        !vm.started.holds_ports || *self.has_room_for_two.lock() == Some(true)
    }
}
