//! Source files that are in scope and have no mutants, because they could not be measured.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::RelPath;

/// No threshold that counts this file is met.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SkippedFile {
    pub file: RelPath,
    pub reason: SkipReason,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    NotUtf8,
    /// The file, or one of its lines, is past a limit.
    TooLarge,
    /// So many strings never close that the rest of the file cannot be read.
    Unreadable,
    Ignored,
    BehindLink,
    /// A diff changes it, and it belongs to this package, which the run does not mutate.
    InPackage(String),
}

/// Reads on from the file's name, and says what to do.
impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotUtf8 => f.write_str("is not UTF-8; convert it, or exclude it"),
            Self::TooLarge => f.write_str("is too large, or has too long a line; exclude it"),
            Self::Unreadable => f.write_str("has too many strings that never close; exclude it"),
            Self::Ignored => f.write_str("is ignored by git; name it in `include`, or exclude it"),
            Self::BehindLink => f.write_str("lies behind a link; move it here, or exclude it"),
            Self::InPackage(name) => write!(
                f,
                "is in the package `{name}`, which is not selected; give --workspace if it is a member, or exclude it"
            ),
        }
    }
}
