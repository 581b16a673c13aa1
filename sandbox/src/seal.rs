//! A record of a kept folder as a run left it, so that the next run trusts nothing that changed.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::{fs, io};

use camino::Utf8Path;
use mutare_schema::Digest;

use crate::disk;

/// Unless the folder is as it was sealed, removes the folders in it. The seal is then broken, so
/// that a run which is killed leaves nothing to trust.
pub(crate) fn check(folder: &Utf8Path) -> io::Result<()> {
    let seal = folder.with_extension("seal");
    if fs::read_to_string(&seal).ok() != Some(fingerprint(folder)?) {
        for entry in folder.read_dir()? {
            let path = entry?.path();
            if path.is_dir() {
                tracing::debug!("{} is not as a run left it, so it is built anew", path.display());
                disk::remove(&path)?;
            }
        }
    }
    disk::remove(seal.as_std_path())
}

pub(crate) fn close(folder: &Utf8Path) -> io::Result<()> {
    fs::write(folder.with_extension("seal"), fingerprint(folder)?)
}

/// A digest of each file's path, size and time. Inodes would not outlast a CI system's cache.
pub fn fingerprint(folder: &Utf8Path) -> io::Result<String> {
    let mut listing = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let metadata = entry.metadata()?;
            listing.extend(entry.path().as_os_str().as_bytes());
            let (size, seconds, nanos) = (metadata.size(), metadata.mtime(), metadata.mtime_nsec());
            listing.extend(format!("\0{size} {seconds} {nanos}\0").bytes());
        }
    }
    Ok(Digest::of_content(&listing).to_string())
}
