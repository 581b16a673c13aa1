//! Inputs for the tests of languages.

use std::ops::RangeInclusive;

use camino::Utf8Path;
use mutare_schema::{RelPath, SkipReason};

use crate::{Candidate, FilterResult, SkipRequest, Sources};

/// Paths with their text, all in scope.
pub struct Files<'a>(pub &'a [(&'a str, &'a str)]);

impl Sources for Files<'_> {
    fn read(&self, path: &RelPath) -> Option<Vec<u8>> {
        self.0.iter().find(|(name, _)| *name == path.as_str()).map(|(_, text)| (*text).into())
    }

    fn is_in_scope(&self, _: &RelPath) -> bool {
        true
    }

    fn resolve(&self, path: &RelPath) -> Option<RelPath> {
        Some(path.clone())
    }

    fn source(&self, path: &RelPath) -> Option<RelPath> {
        self.resolve(path)
    }

    fn skip(&self, _: &RelPath, _: SkipReason) {}

    fn ignored(&self) -> &[RelPath] {
        &[]
    }

    fn has_a_diff(&self) -> bool {
        false
    }

    fn paths(&self) -> Vec<RelPath> {
        Vec::new()
    }

    fn is_selected(&self, _: &RelPath) -> bool {
        true
    }

    fn filter(&self, _: &RelPath, found: &[Candidate], _: &[SkipRequest]) -> Vec<FilterResult> {
        vec![FilterResult::Measured; found.len()]
    }

    fn wants_points(&self, _: &RelPath, _: RangeInclusive<u32>) -> bool {
        true
    }
}

/// Gives `check` a scratch folder with each seed of a fuzz target, and with splices of two.
pub fn with_seeds(target: &str, check: impl Fn(&[u8], &Utf8Path)) {
    let scratch = tempfile::tempdir().unwrap();
    let scratch = Utf8Path::from_path(scratch.path()).unwrap().canonicalize_utf8().unwrap();
    let folder = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds").join(target);
    let files = folder.read_dir().unwrap();
    let mut seeds: Vec<_> = files.map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
    seeds.sort();
    seeds.iter().for_each(|seed| check(seed, &scratch));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let [head, tail] = [(); 2].map(|()| random.choice(&seeds).unwrap());
        let (end, start) = (random.usize(..=head.len()), random.usize(..=tail.len()));
        check(&[&head[..end], &tail[start..]].concat(), &scratch);
    }
}
