//! The test that killed each mutant when it was last tried in this sandbox.
//!
//! The file only says what to try first, so one that is missing, damaged or of another version
//! counts as empty.

use std::collections::HashMap;
use std::io;

use camino::Utf8Path;
use mutare_schema::{Digest, MutantId};
use rkyv::rancor::Failure;
use rkyv::util::AlignedVec;

/// The magic number and the version. The digest of the rest follows.
const HEADER: &[u8] = b"mutare killers 1";
/// Past this, the mutants that a run did not try are forgotten.
const MOST_KEPT: usize = 1_000_000;

type Id = [u8; 32];

#[derive(Default, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Stored {
    /// Each test with the mutants that it killed.
    tests: Vec<(String, Vec<Id>)>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct KillerFile {
    tests: Vec<String>,
    by_mutant: HashMap<Id, usize>,
}

impl KillerFile {
    pub(crate) fn read(path: &Utf8Path) -> Self {
        let stored = std::fs::read(path).ok().and_then(|bytes| decode(&bytes)).unwrap_or_default();
        let mut killers = Self::default();
        for (position, (test, mutants)) in stored.tests.into_iter().enumerate() {
            killers.tests.push(test);
            killers.by_mutant.extend(mutants.into_iter().map(|mutant| (mutant, position)));
        }
        killers
    }

    pub(crate) fn of(&self, mutant: MutantId) -> Option<&str> {
        Some(&self.tests[*self.by_mutant.get(mutant.as_bytes())?])
    }

    pub(crate) fn write_with<'a>(
        &'a self,
        newer: impl Iterator<Item = (MutantId, &'a str)>,
        path: &Utf8Path,
    ) -> io::Result<()> {
        let older = self.by_mutant.iter().filter(|_| self.by_mutant.len() <= MOST_KEPT);
        let older = older.map(|(mutant, &test)| (*mutant, self.tests[test].as_str()));
        let newer = newer.map(|(mutant, test)| (*mutant.as_bytes(), test));
        let mut by_test = HashMap::<_, Vec<_>>::new();
        for (mutant, test) in older.chain(newer).collect::<HashMap<_, _>>() {
            by_test.entry(test).or_default().push(mutant);
        }
        let tests = by_test.into_iter().map(|(test, mutants)| (test.to_owned(), mutants)).collect();
        let body =
            rkyv::to_bytes::<Failure>(&Stored { tests }).map_err(|_| io::ErrorKind::Other)?;
        std::fs::write(path, [HEADER, Digest::of_content(&body).as_bytes(), &body].concat())
    }
}

fn decode(bytes: &[u8]) -> Option<Stored> {
    let (digest, body) = bytes.strip_prefix(HEADER)?.split_first_chunk()?;
    if Digest::of_content(body).as_bytes() != digest {
        return None;
    }
    let mut aligned = AlignedVec::<16>::new();
    aligned.extend_from_slice(body);
    rkyv::from_bytes::<_, Failure>(&aligned).ok()
}

#[cfg(test)]
mod tests {
    use mutare_schema::samples;

    use super::*;

    #[test]
    fn newer_kills_replace_older_ones_and_any_damage_empties_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = &Utf8Path::from_path(folder.path()).unwrap().join("killers");
        let ids: Vec<_> = samples::manifest(3).map.mutants.iter().map(|it| it.id).collect();
        for kills in [&[(ids[0], "a"), (ids[1], "a")][..], &[(ids[1], "b")]] {
            KillerFile::read(path).write_with(kills.iter().copied(), path).unwrap();
        }
        let killers = KillerFile::read(path);
        let found: Vec<_> = ids.iter().map(|id| killers.of(*id)).collect();
        assert_eq!(found, [Some("a"), Some("b"), None]);

        let whole = std::fs::read(path).unwrap();
        for position in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[position] ^= 1;
            for damaged in [&flipped, &whole[..position]] {
                std::fs::write(path, damaged).unwrap();
                assert_eq!(KillerFile::read(path), KillerFile::default());
            }
        }
    }
}
