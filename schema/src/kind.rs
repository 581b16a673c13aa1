//! The kinds of document, and the version of their format.

use std::fmt;

/// The version of the format that is written, and the newest that is read.
pub const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Manifest,
    Plan,
    Partial,
    Notes,
    Report,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Manifest, Self::Plan, Self::Partial, Self::Notes, Self::Report];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The kind that a name such as `1f0c.partial.cbor` promises.
    pub fn of_file_name(name: &str) -> Option<Self> {
        Self::named(name.strip_suffix(".cbor")?.rsplit_once('.')?.1)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Manifest => "manifest",
            Self::Plan => "plan",
            Self::Partial => "partial",
            Self::Notes => "notes",
            Self::Report => "report",
        }
    }

    pub fn max_bytes(self) -> u64 {
        match self {
            Self::Manifest | Self::Report => 1 << 30,
            Self::Plan | Self::Partial | Self::Notes => 256 << 20,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
