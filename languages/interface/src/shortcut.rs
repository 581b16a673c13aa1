//! Ways of saving time. None changes a verdict, and each can be turned off to show that.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Shortcut {
    /// A test's process is forked from one that stopped before `main`.
    ForkServer,
    /// A sandbox that is used again keeps what the compiler needs to rebuild only what changed.
    Incremental,
    /// A build that is meant to fail goes on with the packages that it still can.
    KeepGoing,
    /// The test that killed a mutant in an earlier run is tried first.
    PastKillers,
    /// A test is not run for a mutant that computes the original's values wherever it reaches it.
    SameValues,
}

/// The shortcuts in use: by default, all.
#[derive(Clone, Debug, Default)]
pub struct Shortcuts {
    off: Vec<Shortcut>,
}

impl Shortcuts {
    pub fn without(off: &[Shortcut]) -> Self {
        Self { off: off.to_vec() }
    }

    pub fn has(&self, shortcut: Shortcut) -> bool {
        !self.off.contains(&shortcut)
    }
}
