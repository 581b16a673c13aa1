//! One mutant, and its position in a map.

use serde::{Deserialize, Serialize};

use crate::{MutantId, RelPath};

/// How much of a long original a document keeps.
const KEPT_BYTES: usize = 1000;

/// A mutant's position in the map. With the run, it names an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ordinal(pub u32);

impl Ordinal {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One plain source edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutant {
    pub id: MutantId,
    /// A byte offset in the file as it is on disk, like `start`.
    pub end: u32,
    pub file: RelPath,
    /// The enclosing item, such as `Version::parse`.
    pub item: String,
    /// Counts from 1.
    pub line: u32,
    pub start: u32,
    /// Counts characters, from 1.
    pub column: u32,
    pub operator: String,
    /// Cut short when long; see [`Mutant::cut_short`].
    pub original: String,
    pub replacement: String,
}

impl Mutant {
    /// The `item` of code that lies in none.
    pub const TOP_LEVEL: &str = "the top level";

    /// The text, or its first 1,000 bytes (whole characters only) and an ellipsis.
    pub fn cut_short(text: &str) -> String {
        if text.len() <= KEPT_BYTES {
            return text.to_owned();
        }
        format!("{}…", &text[..text.floor_char_boundary(KEPT_BYTES)])
    }

    pub(crate) fn order(&self) -> impl Ord + '_ {
        (&self.file, self.start, self.end, &self.id)
    }
}
