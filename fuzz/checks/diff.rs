//! What must hold for any diff. The reader is compiled in, which spares building the whole command line.

#[path = "../../src/diff/patch.rs"]
mod patch;

use self::patch::{Changed, Patched};

/// As much of the command line's as the reader needs.
enum DiffError {
    Malformed(String),
}

pub(crate) fn check(bytes: &[u8]) {
    match patch::parse(bytes) {
        Ok(files) => files.iter().for_each(|file| check_file(file, bytes)),
        Err(DiffError::Malformed(why)) => assert!(!why.is_empty()),
    }
}

/// Whatever is read as added stands after a `+`, and only a rename or a copy has a bare name.
fn check_file(Patched { name, is_bare, changed }: &Patched, diff: &[u8]) {
    let is_moved = |line: &[u8]| line.starts_with(b"rename to") || line.starts_with(b"copy to");
    assert!(!is_bare || patch::lines(diff).any(is_moved), "{name}");
    let Changed::Lines(shown) = changed else { return };
    for added in shown.iter().filter(|line| line.is_added) {
        let is_it = |line: &[u8]| line.starts_with(b"+") && line.ends_with(&added.text);
        assert!(patch::lines(diff).any(is_it), "{name}:{}", added.number);
    }
}
