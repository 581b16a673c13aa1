//! Telling that a folder has changed, without reading its files.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;

use camino::Utf8Path;
use walkdir::WalkDir;

pub(super) fn of_folder(folder: &Utf8Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    // Asking git about a checkout rewrites its index.
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != ".git").flatten() {
        let file = entry.metadata().ok().filter(|it| !it.is_dir());
        (entry.path(), file.map(|it| (it.size(), it.ctime(), it.ctime_nsec()))).hash(&mut hasher);
    }
    hasher.finish()
}
