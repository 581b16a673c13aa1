//! Source files that are in scope and have no mutants, because they could not be measured.

use serde::{Deserialize, Serialize};

use crate::RelPath;

/// No threshold that counts this file is met.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SkippedFile {
    pub file: RelPath,
    pub reason: SkipReason,
}

/// Displays as the words that follow the file's name, and says what to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    #[strum(to_string = "is not UTF-8; convert it, or exclude it")]
    NotUtf8,
    #[strum(to_string = "is too large, or has too long a line; exclude it")]
    TooLarge,
    /// So many strings never close that the rest of the file cannot be read.
    #[strum(to_string = "has too many strings that never close; exclude it")]
    Unreadable,
    #[strum(to_string = "is ignored by git; name it in `include`, or exclude it")]
    Ignored,
    #[strum(to_string = "lies behind a link; move it here, or exclude it")]
    BehindLink,
    /// A diff changes the file, but the run does not mutate its package.
    #[strum(
        to_string = "is in the package `{0}`, which is not selected; give --workspace if it is a member, or exclude it"
    )]
    InPackage(String),
}
