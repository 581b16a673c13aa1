//! Starting a job's target folder from the metamutant's, so that no dependency is built twice.

use camino::Utf8Path;
use mutare_language::LanguageError;
use mutare_sandbox::copy_folder;
use walkdir::DirEntry;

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
    mutare_language::tool::empty_folder(&unfinished)?;
    copy_folder(&from.join("."), &unfinished, |it| is_wanted(it, mutated), is_a_library)
        .and_then(|()| std::fs::rename(&unfinished, to))
        .map_err(LanguageError::io(to))
}

fn is_wanted(entry: &DirEntry, mutated: &[String]) -> bool {
    let name = entry.file_name().to_string_lossy();
    match folder_name(entry) {
        _ if entry.depth() == 0 => true,
        Some(".fingerprint") => !name
            .rsplit_once('-')
            .is_some_and(|(package, _)| mutated.iter().any(|it| it == package)),
        // A file with no extension is a test executable.
        Some("deps") => name.contains('.'),
        _ => !(entry.depth() <= 3 && (name == "incremental" || name == "tmp")),
    }
}

fn folder_name(entry: &DirEntry) -> Option<&str> {
    entry.path().parent()?.file_name()?.to_str()
}

fn is_a_library(entry: &DirEntry) -> bool {
    folder_name(entry) == Some("deps")
        && entry.path().extension().is_some_and(|it| LIBRARIES.iter().any(|end| it == *end))
}
