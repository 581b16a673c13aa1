//! `Ran 3 tests in 0.001s`, and later `OK` or `FAILED (failures=1)`.

use super::{Tests, count};

pub(super) fn read(lines: &[&str]) -> Tests {
    let results = lines.iter().enumerate().filter(|(_, line)| line.starts_with("Ran "));
    let result = Tests::of_all(results.filter_map(|(at, line)| {
        let ran = count(line, &["test", "tests"]);
        lines[at..].iter().find_map(|line| match line.split_once(" (").unwrap_or((line, "")) {
            ("OK", details) => {
                Some(Tests::counted(ran.saturating_sub(number(details, "skipped")), 0))
            }
            ("FAILED", details) => {
                let others = ["failures", "errors", "skipped"].map(|it| number(details, it));
                Some(Tests::counted(others.into_iter().fold(ran, u64::saturating_sub), 1))
            }
            _ => None,
        })
    }));
    // If a module that is given by name fails to import, there is often only a traceback.
    let is_the_loader =
        |line: &&str| line.contains("unittest/loader.py") && line.ends_with("in loadTestsFromName");
    let failed_to_load = result == Tests::default() && lines.iter().any(is_the_loader);
    if failed_to_load { Tests::FAILED } else { result }
}

fn number(details: &str, name: &str) -> u64 {
    let number = |item: &str| item.trim().strip_prefix(name)?.strip_prefix('=')?.parse().ok();
    details.split([',', ')']).find_map(number).unwrap_or(0)
}
