//! Evidence that came twice and was counted once.

use std::fmt;

use crate::words::count;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Duplicate {
    /// A byte-identical partial.
    Partial { file: String, original: String },
    /// Attempts that two different partials measured alike.
    Attempts { file: String, original: String, attempts: usize },
}

impl fmt::Display for Duplicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Partial { file, original } => write!(f, "{file} is a duplicate of {original}"),
            Self::Attempts { file, original, attempts } => {
                write!(f, "{file} duplicates {} of {original}", count(*attempts, "attempt"))
            }
        }
    }
}
