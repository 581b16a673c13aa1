//! What must hold for any control file.

use camino::Utf8Path;

use crate::control::Control;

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

#[test]
fn no_seed_and_no_splice_of_two_trips_the_reader() {
    mutare_language::samples::with_seeds("records", control);
}
