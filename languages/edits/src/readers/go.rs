//! `ok  example.com/cart 0.002s` or `FAIL example.com/cart 0.002s`, with tabs between.

use super::Tests;

pub(super) fn read(lines: &[&str]) -> Tests {
    let was_killed = || lines.contains(&"signal: killed");
    Tests::by_line(lines, |line| {
        let mut fields = line.split('\t').map(str::trim);
        // A package that does not build has no third field.
        let (word, rest) = (fields.next()?, fields.nth(1)?);
        match word {
            "ok" if !line.ends_with("[no tests to run]") => Some(Tests::counted(1, 0)),
            "FAIL" if rest.ends_with('s') && !was_killed() => Some(Tests::FAILED),
            _ => None,
        }
    })
}
