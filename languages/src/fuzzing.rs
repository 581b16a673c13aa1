//! What the targets in `fuzz/` call. Each takes any bytes, and panics only at a fault of mutare's.

use camino::Utf8Path;
use mutare_schema::RelPath;

use crate::{Sources, elixir, plain, rust, text};

/// As the control file of a Rust probe, and as what an Elixir VM says.
pub fn records(bytes: &[u8], scratch: &Utf8Path) {
    rust::fuzzing::control(bytes, scratch);
    elixir::fuzzing::conversation(&String::from_utf8_lossy(bytes));
}

/// As what Cargo and rustdoc leave behind, and as what any test command prints or writes.
pub fn output(bytes: &[u8], scratch: &Utf8Path) {
    rust::fuzzing::doctests(bytes);
    plain::fuzzing::output(bytes, scratch);
}

/// As a source file, after one byte that picks its language.
pub fn source(bytes: &[u8]) {
    if let Some((&language, rest)) = bytes.split_first() {
        text::fuzzing::source(language.into(), rest);
    }
}

/// Paths with their text, all in scope.
pub(crate) struct Files<'a>(pub(crate) &'a [(&'a str, &'a str)]);

impl Sources for Files<'_> {
    fn read(&self, path: &RelPath) -> Option<Vec<u8>> {
        self.0.iter().find(|(name, _)| *name == path.as_str()).map(|(_, text)| (*text).into())
    }

    fn is_in_scope(&self, _: &RelPath) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_seed_and_no_splice_of_two_trips_a_reader() {
        let scratch = tempfile::tempdir().unwrap();
        let scratch = Utf8Path::from_path(scratch.path()).unwrap().canonicalize_utf8().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for (target, read) in [("records", records as fn(&[u8], &Utf8Path)), ("output", output)] {
            let folder = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds");
            let files = walkdir::WalkDir::new(folder.join(target)).min_depth(1).sort_by_file_name();
            let seeds: Vec<_> =
                files.into_iter().map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
            seeds.iter().for_each(|seed| read(seed, &scratch));
            for _ in 0..300 {
                let [head, tail] = [(); 2].map(|()| random.choice(&seeds).unwrap());
                let (end, start) = (random.usize(..=head.len()), random.usize(..=tail.len()));
                read(&[&head[..end], &tail[start..]].concat(), &scratch);
            }
        }
    }
}
