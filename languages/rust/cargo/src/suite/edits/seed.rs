//! Starting a job's target folder from the metamutant's, so that no dependency is built twice.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use camino::Utf8Path;
use mutare_language::LanguageError;
use walkdir::{DirEntry, WalkDir};

/// The compiler replaces these files and never writes into them, so they can be shared.
const LIBRARIES: &[&str] = &["rlib", "rmeta", "so", "dylib"];

/// Does nothing if `to` exists. Cargo finds no record of the `mutated` packages there, and so
/// never takes their metamutant for the original.
pub(super) fn seed(
    from: &Utf8Path,
    to: &Utf8Path,
    mutated: &[String],
) -> Result<(), LanguageError> {
    if to.exists() {
        return Ok(());
    }
    let unfinished = to.with_extension("unfinished");
    crate::tool::empty_folder(&unfinished)?;
    let entries = WalkDir::new(from).min_depth(1).into_iter();
    for entry in entries.filter_entry(|entry| is_wanted(entry, mutated)).flatten() {
        let inside = entry.path().strip_prefix(from).unwrap_or(entry.path());
        copy(&entry, &unfinished.as_std_path().join(inside)).map_err(LanguageError::io(to))?;
    }
    fs::rename(&unfinished, to).map_err(LanguageError::io(to))
}

fn is_wanted(entry: &DirEntry, mutated: &[String]) -> bool {
    let name = entry.file_name().to_string_lossy();
    match folder_name(entry) {
        Some(".fingerprint") => !name
            .rsplit_once('-')
            .is_some_and(|(package, _)| mutated.iter().any(|it| it == package)),
        // What has no extension is a test executable.
        Some("deps") => name.contains('.'),
        _ => !(entry.depth() <= 3 && (name == "incremental" || name == "tmp")),
    }
}

fn folder_name(entry: &DirEntry) -> Option<&str> {
    entry.path().parent()?.file_name()?.to_str()
}

/// Cargo goes by modification times, so they are kept.
fn copy(entry: &DirEntry, to: &Path) -> io::Result<()> {
    let is_a_library =
        entry.path().extension().is_some_and(|it| LIBRARIES.iter().any(|end| it == *end));
    if entry.file_type().is_dir() {
        fs::create_dir(to)
    } else if entry.file_type().is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(entry.path())?, to)
    } else if is_a_library && folder_name(entry) == Some("deps") {
        fs::hard_link(entry.path(), to)
    } else {
        fs::copy(entry.path(), to)?;
        File::open(to)?.set_modified(entry.metadata()?.modified()?)
    }
}
