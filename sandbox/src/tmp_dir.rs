//! A folder for `TMPDIR`, in which no test may leave a file for the next.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{MirrorError, disk};

#[derive(Debug)]
pub struct TmpDir {
    folder: Utf8PathBuf,
    /// The entries that a restore leaves, and their stamp. `None` if it leaves nothing.
    kept: Option<(HashSet<OsString>, u64)>,
}

impl TmpDir {
    pub fn at(folder: Utf8PathBuf) -> Self {
        Self { folder, kept: None }
    }

    pub fn path(&self) -> &Utf8Path {
        &self.folder
    }

    pub fn emptied(&self) -> Result<&Utf8Path, MirrorError> {
        disk::empty_folder(&self.folder).map_err(MirrorError::writing(&self.folder))?;
        Ok(&self.folder)
    }

    /// Makes what is there now, such as the files of a VM's start, what every test must find.
    pub fn keep(&mut self) {
        let names: HashSet<_> = self.entries().map(|entry| entry.file_name()).collect();
        self.kept = (!names.is_empty()).then(|| (names, disk::folder_stamp(&self.folder)));
    }

    pub fn keeps_files(&self) -> bool {
        self.kept.is_some()
    }

    pub fn is_as_kept(&self) -> bool {
        match &self.kept {
            Some((_, stamp)) => *stamp == disk::folder_stamp(&self.folder),
            None => disk::is_empty(&self.folder),
        }
    }

    /// Removes what is new, and says whether all is then as it was kept.
    pub fn restore(&self) -> bool {
        let is_kept = |name| self.kept.as_ref().is_some_and(|(names, _)| names.contains(&name));
        let new = self.entries().filter(|entry| !is_kept(entry.file_name()));
        new.for_each(|entry| _ = disk::remove(&entry.path()));
        self.is_as_kept()
    }

    fn entries(&self) -> impl Iterator<Item = fs::DirEntry> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten()
    }
}
