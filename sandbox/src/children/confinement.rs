//! Keeps a child and its descendants from writing to other files and signalling other processes.

use std::io;

use camino::Utf8PathBuf;
use strum::{Display, EnumString, VariantNames};

use crate::host::confine_thread;

/// What the kernel refuses a test. A refusal can change a verdict, so a run records its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Confinement {
    None,
    Writes,
    /// Writes and signals.
    Full,
}

impl Confinement {
    /// The most that this kernel can enforce.
    pub fn available() -> Self {
        let is_enforced = |level: &Self| level.spawn(&[], || Ok(())).is_ok();
        [Self::Full, Self::Writes].into_iter().find(is_enforced).unwrap_or(Self::None)
    }

    /// Landlock binds a thread and what it starts, so `spawn` gets a thread that then ends.
    pub(super) fn spawn<T: Send>(
        self,
        writable: &[Utf8PathBuf],
        spawn: impl FnOnce() -> io::Result<T> + Send,
    ) -> io::Result<T> {
        if self == Self::None {
            return spawn();
        }
        std::thread::scope(|scope| {
            let confined = || confine_thread(writable, self == Self::Full).and_then(|()| spawn());
            let thread = std::thread::Builder::new().spawn_scoped(scope, confined)?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}
