//! The kinds of document, and the version of their format.

/// The version of the format that is written, and the newest that is read.
pub const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Manifest,
    Plan,
    Partial,
    Notes,
    Evidence,
    Bundle,
    Report,
}

impl Kind {
    /// The kind that a name such as `1f0c.partial.cbor` promises.
    pub fn of_file_name(name: &str) -> Option<Self> {
        name.strip_suffix(".cbor")?.rsplit_once('.')?.1.parse().ok()
    }

    pub fn max_bytes(self) -> u64 {
        match self {
            Self::Manifest | Self::Report => 1 << 30,
            Self::Plan | Self::Partial | Self::Notes | Self::Evidence | Self::Bundle => 256 << 20,
        }
    }
}
