//! A result line that the user describes.

use regex_lite::{Captures, Regex};

use super::{Sign, Tests};

/// With a group named `failed`, the pattern says whether a test failed. Without one, it says only
/// that tests ran. A group named `passed` or `total` says how many did.
pub(super) fn read(pattern: &Regex, lines: &[&str]) -> Tests {
    let counts_failures = pattern.capture_names().any(|name| name == Some("failed"));
    Tests::by_line(lines, |line| {
        let captures = pattern.captures(line)?;
        let [passed, total, failed] = ["passed", "total", "failed"].map(|it| count(&captures, it));
        let failed = failed.unwrap_or(0);
        let passed = passed.max(total.map(|all| all.saturating_sub(failed)));
        let tests = Tests::counted(passed.unwrap_or(u64::from(failed == 0)), failed);
        let only_ran = tests.result == Sign::Passed && !counts_failures;
        Some(if only_ran { Tests { result: Sign::Ran, ..tests } } else { tests })
    })
}

/// A group that holds something other than a number counts as one.
fn count(captures: &Captures, group: &str) -> Option<u64> {
    let text = captures.name(group)?.as_str().trim();
    Some(text.parse().unwrap_or(u64::from(!text.is_empty())))
}
