//! `test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out`

use super::{Tests, count};

pub(super) fn read(lines: &[&str]) -> Tests {
    let was_killed = || lines.iter().any(|line| line.ends_with("SIGKILL: kill)"));
    Tests::by_line(lines, |line| match line.strip_prefix("test result: ") {
        Some(counts) => {
            Some(Tests::counted(count(counts, &["passed"]), count(counts, &["failed"])))
        }
        // An executable that aborts prints no result, but Cargo says that it ran.
        None => (line.starts_with("error: test failed, to rerun") && !was_killed())
            .then_some(Tests::FAILED),
    })
}
