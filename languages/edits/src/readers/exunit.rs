//! `1 doctest, 3 tests, 1 failure, 1 skipped`, and from Elixir 1.20 `Result: 3/4 passed, 1 skipped`

use super::{Tests, count, is_a_list_of_counts};

const KINDS: &[&str] = &["test", "tests", "doctest", "doctests", "property", "properties"];

pub(super) fn read(lines: &[&str]) -> Tests {
    Tests::by_line(lines, |line| {
        if line.starts_with("** (Mix) Could not start application") {
            return Some(Tests::FAILED);
        }
        if let Some(result) = line.strip_prefix("Result: ") {
            return read_result(result);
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

/// Skipped, excluded and invalid tests are no part of the first figure.
fn read_result(result: &str) -> Option<Tests> {
    let (figure, rest) = result.split_once(' ')?;
    (rest.starts_with("passed") || figure == "0" && rest.starts_with("tests")).then_some(())?;
    let (passed, all) = figure.split_once('/').unwrap_or((figure, figure));
    let (passed, all): (u64, u64) = (passed.parse().ok()?, all.parse().ok()?);
    Some(Tests::counted(passed, all.saturating_sub(passed).max(count(rest, &["invalid"]))))
}
