//! `1 doctest, 3 tests, 1 failure, 1 skipped`

use super::{Tests, count, is_a_list_of_counts};

const KINDS: &[&str] = &["test", "tests", "doctest", "doctests", "property", "properties"];

pub(super) fn read(lines: &[&str]) -> Tests {
    Tests::by_line(lines, |line| {
        if line.starts_with("** (Mix) Could not start application") {
            return Some(Tests::FAILED);
        }
        // Since 1.19, excluded tests are in brackets, and are no part of the other counts.
        let counts = line.split_once(" (").map_or(line, |(counts, _)| counts);
        (counts.contains(" failure") && is_a_list_of_counts(counts)).then(|| {
            let ran = count(counts, KINDS).saturating_sub(count(counts, &["skipped", "excluded"]));
            let failed = count(counts, &["failure", "failures", "invalid"]);
            Tests::counted(ran.saturating_sub(failed), failed)
        })
    })
}
