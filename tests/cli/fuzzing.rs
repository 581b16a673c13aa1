//! The checks of `fuzz/` that need no private code, on their seeds with one byte changed.

#[path = "../../fuzz/checks/diff.rs"]
mod diff;
#[path = "../../fuzz/checks/documents.rs"]
mod documents;

use std::fs;
use std::path::Path;

fn try_seeds(folder: &str, check: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    for entry in fs::read_dir(folder).unwrap() {
        let (seed, mut random) =
            (fs::read(entry.unwrap().path()).unwrap(), fastrand::Rng::with_seed(1));
        check(&seed);
        for _ in 0..100 {
            let mut changed = seed.clone();
            changed[random.usize(..seed.len())] ^= 1 << random.u8(..8);
            check(&changed);
        }
    }
}

#[test]
fn a_document_that_is_accepted_encodes_the_same_and_can_be_reduced() {
    try_seeds("schema/src/tests/golden", documents::check);
    try_seeds("fuzz/seeds/documents", documents::check);
}

#[test]
fn a_damaged_diff_is_refused_or_read_as_it_stands() {
    try_seeds("fuzz/seeds/diff", diff::check);
}
