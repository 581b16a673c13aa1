//! `===== 1 failed, 2 passed in 0.12s =====`, with or without the bars.

use super::{Tests, count, is_a_list_of_counts};

pub(super) fn read(lines: &[&str]) -> Tests {
    Tests::by_line(lines, |line| {
        // pytest stops at once if loading conftest.py raises anything, and prints no counts.
        if line.starts_with("ImportError while loading conftest ") {
            return Some(Tests::FAILED);
        }
        let (counts, time) = line.trim_matches(['=', ' ']).rsplit_once(" in ")?;
        let is_a_result =
            time.starts_with(|it: char| it.is_ascii_digit()) && is_a_list_of_counts(counts);
        let passed = || count(counts, &["passed", "xfailed", "xpassed"]);
        is_a_result.then(|| Tests::counted(passed(), count(counts, &["failed", "error", "errors"])))
    })
}
