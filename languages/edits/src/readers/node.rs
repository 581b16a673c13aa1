//! `# pass 3` and `# fail 1`, or the same after `ℹ`.

use super::Tests;

pub(super) fn read(lines: &[&str]) -> Tests {
    Tests::by_line(lines, |line| {
        let (word, number) = line.strip_prefix(['#', 'ℹ'])?.trim_start().split_once(' ')?;
        let number = number.trim_start().parse().ok()?;
        match word {
            "pass" => Some(Tests::counted(number, 0)),
            // A test that times out, or whose promise never settles, is cancelled.
            "fail" | "cancelled" => Some(Tests::counted(0, number)),
            _ => None,
        }
    })
}
