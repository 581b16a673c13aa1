//! A folder that is removed when it is dropped.

use std::ops::Deref;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

pub(crate) struct Temporary {
    path: Utf8PathBuf,
    _folder: TempDir,
}

impl Temporary {
    pub(crate) fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        Ok(Self { path: folder.path().to_owned().try_into()?, _folder: folder })
    }
}

impl Deref for Temporary {
    type Target = Utf8Path;

    fn deref(&self) -> &Utf8Path {
        &self.path
    }
}
