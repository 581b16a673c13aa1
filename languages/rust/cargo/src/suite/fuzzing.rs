//! What must hold for any report of doctests.

use std::collections::BTreeMap;

use mutare_rust_harness::Call;

use super::doctests;

/// No doctest that was recorded is lost, or run twice.
pub fn doctests(bytes: &[u8]) {
    let call = |name: &str| {
        let (runner, program, arguments, folder, variables) = Default::default();
        (name.to_owned(), Call { runner, program, arguments, folder, variables })
    };
    let (calls, report) = (BTreeMap::from(["1", "2"].map(call)), String::from_utf8_lossy(bytes));
    assert!(doctests::names(&report).iter().all(|name| report.contains(name)));
    if let Ok(groups) = doctests::groups(calls, &report) {
        let tests = groups.iter().flat_map(|ways| &ways[0]);
        assert_eq!(tests.map(|test| test.calls.len()).sum::<usize>(), 2);
    }
}

#[test]
fn no_seed_and_no_splice_of_two_trips_a_reader() {
    mutare_language::samples::with_seeds("output", |bytes, _| doctests(bytes));
}
