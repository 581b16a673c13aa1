//! `Executed 3 tests, with 1 test skipped and 1 failure (0 unexpected) in 0.1 (0.1) seconds`, and
//! Swift Testing's `Test run with 3 tests passed after 0.1 seconds`.

use super::{Tests, count};

const TESTS: &[&str] = &["test", "tests"];
const TRAPS: &[&str] =
    &["Fatal error", "Precondition failed", "Program crashed", "signal code 4", "signal code 5"];

pub(super) fn read(lines: &[&str]) -> Tests {
    let counted = Tests::by_line(lines, |line| {
        if let Some((all, rest)) =
            line.strip_prefix("Executed ").and_then(|it| it.split_once(", with "))
        {
            let ran = count(all, TESTS).saturating_sub(count(rest, TESTS));
            return Some(Tests::counted(ran, count(rest, &["failure", "failures"])));
        }
        let (_, rest) = line.split_once("Test run with ")?;
        let failed = rest.contains(" failed after ");
        (failed || rest.contains(" passed after "))
            .then(|| Tests::counted(count(rest, TESTS), failed.into()))
    });
    if trapped(lines) { Tests::FAILED } else { counted }
}

/// Swift ends the whole process at an overflow or a bad index, in the test that had just started.
fn trapped(lines: &[&str]) -> bool {
    let last = lines.iter().rposition(|line| line.starts_with("Test Case '"));
    let is_a_trap = |line: &&str| TRAPS.iter().any(|sign| line.contains(sign));
    last.is_some_and(|at| lines[at].contains("' started") && lines.iter().any(is_a_trap))
}
