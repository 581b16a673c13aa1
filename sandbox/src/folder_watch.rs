//! Learning whether other processes have written to some folders.

use camino::Utf8PathBuf;

use crate::host::WriteWatch;

/// Sees the folders' own entries, and nothing where the system has no notice to spare.
pub struct FolderWatch(Option<WriteWatch>);

impl FolderWatch {
    pub fn start(folders: impl Iterator<Item = Utf8PathBuf>) -> Self {
        Self(WriteWatch::start().ok().filter(|watch| watch.add(folders).is_ok()))
    }

    pub fn has_seen_a_write(&self) -> bool {
        self.0.as_ref().is_some_and(WriteWatch::has_events)
    }

    pub fn forget(&self) {
        self.0.iter().for_each(WriteWatch::clear);
    }
}
