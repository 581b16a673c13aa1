//! What a build takes from the manifests and the lock file, so that a change of anything else in
//! them, such as the version, voids no verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Mirror, file_holds};
use mutare_schema::{Digest, RelPath};
use walkdir::WalkDir;

use crate::builder::CargoBuild;
use crate::resolved::Resolved;
use crate::workspace::LOCK_FILE;

pub(crate) const MANIFEST: &str = "Cargo.toml";
/// What source has that gets at a manifest's text while it is compiled, or at the variables that
/// Cargo makes of it. Docs name the files too, but without quotes.
const IN_SOURCE: [&str; 3] = ["CARGO_PKG_", "Cargo.toml\"", "Cargo.lock\""];
/// The same for a procedural macro, in which a text may be stored in pieces of eight bytes.
const IN_A_MACRO: [&str; 3] = ["CARGO_PK", "Cargo.to", "Cargo.lo"];
/// A library holds its exported macros, and opens files only in tests, which keep a log.
const IN_A_LIBRARY: [&str; 1] = ["CARGO_PKG_"];

pub(crate) fn is_one(path: &str) -> bool {
    matches!(Utf8Path::new(path).file_name(), Some(MANIFEST | LOCK_FILE))
}

/// `sources` are the project's files that were compiled.
pub(crate) fn taken_by<'a>(
    build: &CargoBuild,
    Resolved { units, root, .. }: &Resolved,
    mirror: &Mirror,
    sources: impl Iterator<Item = &'a RelPath>,
) -> BTreeMap<String, Digest> {
    let mut taken = units.digests_of_roots(root);
    let lock = fs::read_to_string(mirror.root().join(LOCK_FILE)).unwrap_or_default();
    // A package's id has its branch, but not its commit.
    let commits = String::from_iter(lock.lines().filter(|it| it.starts_with("source = \"git+")));
    taken.insert("a dependency's commit".to_owned(), Digest::of_content(commits.as_bytes()));

    let local = build.artifacts.local_artifacts.iter().filter(|it| it.target.is_proc_macro());
    let mut built = local.flat_map(|it| &it.filenames).chain(&build.artifacts.dependencies);
    // Only rustdoc reads some source, such as a README under `#[cfg(doctest)]`.
    let files =
        WalkDir::new(mirror.root()).into_iter().flatten().filter(|it| it.file_type().is_file());
    let files = files.filter_map(|it| Utf8PathBuf::try_from(it.into_path()).ok());
    let files = files.filter(|it| matches!(it.extension(), Some("rs" | "md")));
    let sources =
        BTreeSet::from_iter(files.chain(sources.map(|it| mirror.root().join(it.as_str()))));
    let is_read = sources.iter().any(|it| may_hold(it, &IN_SOURCE))
        || built.any(|path| match path.extension() {
            Some("rlib" | "rmeta") => may_hold(path, &IN_A_LIBRARY),
            _ => may_hold(path, &IN_A_MACRO),
        });
    let whole = is_read.then(|| [MANIFEST, LOCK_FILE].map(|it| mirror.digest_of_all(it)));
    let whole = Digest::of_content(format!("{whole:?}").as_bytes());
    taken.insert("a manifest or lock file that code can read".to_owned(), whole);
    taken
}

fn may_hold(file: &Utf8Path, texts: &[&str]) -> bool {
    !file_holds(file.as_std_path(), texts).is_ok_and(|found| found.is_empty())
}
