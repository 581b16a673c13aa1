//! What must hold for any control file, and for any report of doctests.

use std::collections::BTreeMap;

use camino::Utf8Path;

use super::control::Control;
use super::{doctests, recording};

const POINTS: usize = 3;

/// A record counts only if its header and its size are as they were, and each hit is 0 or 1.
pub fn control(bytes: &[u8], folder: &Utf8Path) {
    let control = Control::create(folder, "control", POINTS).expect("the folder takes a file");
    let fresh = std::fs::read(folder.join("control")).expect("it has just been made");
    // So that a seed need not know the header, the bytes are differences from it.
    let damaged: Vec<_> = fresh.iter().zip(bytes).map(|(old, change)| old ^ change).collect();
    std::fs::write(folder.join("control"), &damaged).expect("it has just been made");

    assert_eq!(control.counts().is_ok(), damaged.len() >= fresh.len() - POINTS);
    if let Some(hits) = control.hits() {
        assert_eq!(damaged[..8], fresh[..8], "this was no probe");
        assert_eq!(hits, damaged[fresh.len() - POINTS..]);
        assert!(hits.iter().all(|&hit| hit <= 1));
    }
}

/// No doctest that was recorded is lost, or run twice.
pub fn doctests(bytes: &[u8]) {
    let call = |name: &str| {
        let record = recording::parse(bytes).or_else(|| recording::parse(b"doc\0program\0folder"));
        (name.to_owned(), record.expect("the second is whole").1)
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
    mutare_language::samples::with_seeds("records", control);
    mutare_language::samples::with_seeds("output", |bytes, _| doctests(bytes));
}
