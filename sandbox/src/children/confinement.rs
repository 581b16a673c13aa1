//! Keeping a child, and all that it starts, from writing to other files and signalling other processes.

use std::io;

use camino::Utf8PathBuf;

/// What the kernel refuses a test. A refusal can change a verdict, so a run records its level.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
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
            let confined = || restrict_this_thread(self, writable).and_then(|()| spawn());
            let thread = std::thread::Builder::new().spawn_scoped(scope, confined)?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

#[cfg(target_os = "linux")]
fn restrict_this_thread(level: Confinement, writable: &[Utf8PathBuf]) -> io::Result<()> {
    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
        RulesetError, Scope, path_beneath_rules,
    };

    /// What ordinary programs write to, and where no file of the user's is.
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
        if level == Confinement::Full {
            ruleset = ruleset.scope(Scope::Signal)?;
        }
        let writes = AccessFs::from_write(ABI::V3);
        let paths = writable.iter().map(|path| path.as_str()).chain(DEVICES);
        let ruleset = ruleset.set_compatibility(CompatLevel::BestEffort).handle_access(writes)?;
        ruleset.create()?.add_rules(path_beneath_rules(paths, writes))?.restrict_self()
    };
    restrict().map(drop).map_err(|error: RulesetError| io::Error::other(error))
}

#[cfg(not(target_os = "linux"))]
fn restrict_this_thread(_: Confinement, _: &[Utf8PathBuf]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
