//! `67% tests passed, 1 tests failed out of 3`

use super::{Tests, count};

pub(super) fn read(lines: &[&str]) -> Tests {
    Tests::by_line(lines, |line| {
        let (_, counts) = line.split_once("% tests passed")?;
        let all: u64 = counts.rsplit_once(" out of ")?.1.parse().ok()?;
        let failed = count(counts, &["tests"]);
        // A test whose executable is missing is counted as failed, and a skipped one as passed.
        let listed = |how| lines.iter().filter(|line| line.contains(how)).count() as u64;
        let passed = all.saturating_sub(failed).saturating_sub(listed("***Skipped"));
        Some(Tests::counted(passed, failed.saturating_sub(listed(" (Not Run)"))))
    })
}
