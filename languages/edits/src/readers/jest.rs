//! `Tests:       1 failed, 2 passed, 3 total`

use super::{Tests, count};

pub(super) fn read(lines: &[&str]) -> Tests {
    Tests::by_line(lines, |line| {
        let (label, counts) = line.split_once(':').filter(|_| line.ends_with(" total"))?;
        match label {
            "Tests" => Some(Tests::counted(count(counts, &["passed"]), count(counts, &["failed"]))),
            // A file that throws while it loads has no test to count.
            "Test Suites" => Some(Tests::counted(0, count(counts, &["failed"]))),
            _ => None,
        }
    })
}
