//! Ways of saving time. None changes a verdict, and each can be turned off to show that.

use mutare_sandbox::Deadlocks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Shortcut {
    /// A test that nothing can wake is stopped without waiting for its time to run out.
    Deadlocks,
    /// A test's process is forked from one that stopped before `main`.
    ForkServer,
    /// A sandbox that is used again keeps what the compiler needs to rebuild only what changed.
    Incremental,
    /// Doubtful edits are tried in all packages at once, each against unmutated dependencies.
    KeepGoing,
    /// Doctests that rustdoc would compile one by one are compiled together.
    MergedDoctests,
    /// The test that killed a mutant in an earlier run is tried first.
    PastKillers,
    /// A project is stopped and started again in the VM that it has run in.
    Restarts,
    /// What an earlier run has shown is taken over, unless something that it depended on has changed.
    Reuse,
    /// A test is not run for a mutant that computes the original's values wherever it reaches it.
    SameValues,
    /// A test is not run for the mutants of a large table that it was seen not to read.
    UnreadTables,
    /// A test is not run for a plain edit in a package that its own does not use.
    UnrelatedPackages,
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

    pub fn turn_off(&mut self, shortcut: Shortcut) {
        self.off.push(shortcut);
    }

    pub fn has(&self, shortcut: Shortcut) -> bool {
        !self.off.contains(&shortcut)
    }

    pub fn has_all(&self) -> bool {
        self.off.is_empty()
    }

    pub fn deadlocks(&self) -> Deadlocks {
        if self.has(Shortcut::Deadlocks) { Deadlocks::Stop } else { Deadlocks::Wait }
    }
}
