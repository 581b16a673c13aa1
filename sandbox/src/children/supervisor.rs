//! What all children share: the guardian, the interruption and the withheld variables.

use std::collections::BTreeSet;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard};

use super::guardian::Guardian;
use super::{ChildError, credentials};
use crate::host;

/// Oversees every child process. Clones share one guardian and one interruption.
#[derive(Clone, Debug)]
pub struct Supervisor(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    guardian: Mutex<Guardian>,
    interrupted: AtomicBool,
    /// The variables that no child inherits.
    withheld: Mutex<BTreeSet<String>>,
    /// Stays readable once interrupted. That stops a child which started just after the kill.
    alarm: (PipeReader, PipeWriter),
}

impl Supervisor {
    /// Also turns core dumps off for this process, since that is how children inherit it.
    pub fn start() -> Result<Self, ChildError> {
        host::forbid_core_dumps()?;
        Ok(Self(Arc::new(Shared {
            guardian: Mutex::new(Guardian::start()?),
            interrupted: AtomicBool::new(false),
            withheld: Mutex::new(credentials::present()),
            alarm: io::pipe()?,
        })))
    }

    /// Lets children inherit these variables, although they hold credentials.
    pub fn pass_on(&self, names: &BTreeSet<String>) {
        self.0.withheld.lock().retain(|it| !names.contains(it));
    }

    /// The names of the variables that are set, and that no child inherits.
    pub fn withheld(&self) -> BTreeSet<String> {
        self.0.withheld.lock().clone()
    }

    /// Kills every child. Running and later calls return [`ChildError::Interrupted`].
    pub fn interrupt(&self) {
        if !self.0.interrupted.swap(true, Ordering::SeqCst) {
            // One byte into an empty pipe whose reader is ours cannot fail.
            let _ = (&self.0.alarm.1).write_all(&[0]);
        }
        self.guardian().kill_all();
    }

    pub fn is_interrupted(&self) -> bool {
        self.0.interrupted.load(Ordering::SeqCst)
    }

    pub(super) fn check_not_interrupted(&self) -> Result<(), ChildError> {
        if self.is_interrupted() { Err(ChildError::Interrupted) } else { Ok(()) }
    }

    pub(super) fn alarm(&self) -> BorrowedFd<'_> {
        self.0.alarm.0.as_fd()
    }

    pub(super) fn guardian(&self) -> MutexGuard<'_, Guardian> {
        self.0.guardian.lock()
    }
}
