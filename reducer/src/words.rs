//! Small pieces of messages.

use std::fmt::Display;

use mutare_schema::{Mutant, printable, printable_inline};

/// The most entries that a message lists.
pub(crate) const LISTED: usize = 10;

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Sorted numbers, as in `1, 2, 5-9`.
pub(crate) fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(u32::to_string).collect::<Vec<_>>().join(", "),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
}

/// The first few entries, each on an indented line of its own.
pub(crate) fn list(entries: &[impl Display]) -> String {
    let mut lines: String =
        entries.iter().take(LISTED).map(|entry| format!("\n  {entry}")).collect();
    if entries.len() > LISTED {
        lines += &format!("\n  and {} more", entries.len() - LISTED);
    }
    printable(&lines)
}

/// Users' text that may start a line, and must stay on it.
pub fn one_line(text: &str) -> String {
    printable(&printable_inline(text))
}

pub(crate) fn position(mutant: &Mutant) -> String {
    format!("{}:{}:{}", one_line(mutant.file.as_str()), mutant.line, mutant.column)
}
