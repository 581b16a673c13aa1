//! `Tests  1 failed | 2 passed (3)`

use super::{Tests, count};

pub(super) fn read(lines: &[&str]) -> Tests {
    let is_vitest = || lines.iter().any(|line| line.starts_with("Test Files  "));
    Tests::by_line(lines, |line| match line.split_once("  ")? {
        ("Tests", counts) if is_vitest() => {
            Some(Tests::counted(count(counts, &["passed"]), count(counts, &["failed"])))
        }
        // A file that throws while it loads, or an error outside any test.
        ("Test Files" | "Errors", counts) if is_vitest() => {
            Some(Tests::counted(0, count(counts, &["failed", "error", "errors"])))
        }
        _ => None,
    })
}
