//! Ways of saving time. None changes a verdict, and each can be turned off to show that.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    /// A test's process is forked from one that stopped before `main`.
    ForkServer,
}

impl Shortcut {
    pub const ALL: [Self; 1] = [Self::ForkServer];

    pub fn name(self) -> &'static str {
        match self {
            Self::ForkServer => "fork-server",
        }
    }
}

/// By default, all of them.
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
