//! The tests that a policy does not trust, and that therefore never run.

use std::collections::BTreeSet;

use mutare_language::TestGroup;
use mutare_schema::Wildcard;

/// A group that loses a test keeps only its first way, since the others run all of its tests.
pub(crate) fn without(quarantine: &BTreeSet<Wildcard>, groups: &[TestGroup]) -> Vec<TestGroup> {
    let tests = || groups.iter().filter_map(|group| group.ways.first()).flatten();
    for Wildcard(unused) in quarantine.iter().filter(|it| !tests().any(|test| it.names_test(test)))
    {
        tracing::warn!("`{unused}` is in quarantine, but no test has that name");
    }
    let is_trusted = |test: &&String| !quarantine.iter().any(|pattern| pattern.names_test(test));
    let trusted = |group: &TestGroup| {
        let first = group.ways.first()?;
        let kept: Vec<String> = first.iter().filter(is_trusted).cloned().collect();
        match kept.len() {
            0 => None,
            all if all == first.len() => Some(group.clone()),
            _ => Some(TestGroup { ways: vec![kept] }),
        }
    };
    groups.iter().filter_map(trusted).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_way_is_left_that_would_run_a_quarantined_test() {
        let group = |tests: &[&str]| TestGroup {
            ways: vec![tests.iter().map(ToString::to_string).collect(), vec!["together".into()]],
        };
        let groups = [group(&["a: one", "a: flaky"]), group(&["b: two"]), group(&["c: three"])];
        let quarantine = ["flaky", "c: *"].map(|it| Wildcard(it.into())).into();
        let left: Vec<_> = without(&quarantine, &groups).into_iter().map(|it| it.ways).collect();
        assert_eq!(left, [vec![vec!["a: one"]], vec![vec!["b: two"], vec!["together"]]]);
    }
}
