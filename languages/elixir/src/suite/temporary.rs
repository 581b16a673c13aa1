//! A VM's `TMPDIR`, which no test may leave a file in for the next.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::LanguageError;

use crate::mix::empty_folder;
use crate::stamp;

pub(super) struct Temporary {
    folder: Utf8PathBuf,
    /// What the start left at the top of the folder.
    kept: HashSet<OsString>,
    stamp: u64,
}

impl Temporary {
    pub(super) fn at(folder: Utf8PathBuf) -> Self {
        Self { folder, kept: HashSet::new(), stamp: 0 }
    }

    pub(super) fn emptied(&self) -> Result<&Utf8Path, LanguageError> {
        empty_folder(&self.folder).map(|()| self.folder.as_path())
    }

    /// What is there now is what every test must find.
    pub(super) fn keep(&mut self) {
        self.kept = self.entries().map(|entry| entry.file_name()).collect();
        self.stamp = stamp::of_folder(&self.folder);
    }

    pub(super) fn holds_files(&self) -> bool {
        !self.kept.is_empty()
    }

    pub(super) fn is_as_kept(&self) -> bool {
        self.stamp == stamp::of_folder(&self.folder)
    }

    /// Removes what is new. Whether all is then as it was kept.
    pub(super) fn restore(&self) -> bool {
        for entry in self.entries().filter(|entry| !self.kept.contains(&entry.file_name())) {
            // What cannot be removed shows in the stamp.
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
        self.is_as_kept()
    }

    fn entries(&self) -> impl Iterator<Item = fs::DirEntry> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten()
    }
}
