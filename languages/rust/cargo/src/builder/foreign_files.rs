//! Finding the files that a build script has compiled without the runtime.
//!
//! A script may ignore the failure and configure the build otherwise, so its errors are no guide.
//! Each file that needs the runtime ends in an item that only such a compiler sees. The item includes
//! an empty file, and the system reports that this was read.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::{LanguageError, tool};
use mutare_sandbox::{Overlay, ReadWatch};
use mutare_schema::{Digest, RelPath};

use super::CargoBuild;
use crate::wrappers::HAS_THE_RUNTIME;

/// Names the folder of the empty files, so that the source is the same on every machine.
pub(super) const VARIABLE: &str = "MUTARE_FOREIGN";

pub(super) fn folder(state: &Utf8Path) -> Utf8PathBuf {
    state.join("foreign")
}

pub(super) struct ForeignFiles {
    folder: Utf8PathBuf,
    watch: ReadWatch,
    /// By the name of its empty file.
    watched: BTreeMap<String, RelPath>,
    pub(super) found: BTreeSet<RelPath>,
}

impl ForeignFiles {
    pub(super) fn watch(state: &Utf8Path) -> Result<Self, LanguageError> {
        let folder = folder(state);
        tool::empty_folder(&folder)?;
        let watch = ReadWatch::start(&folder).map_err(LanguageError::io(&folder))?;
        Ok(Self { folder, watch, watched: BTreeMap::new(), found: BTreeSet::new() })
    }

    pub(super) fn add_items(&mut self, files: &mut Overlay) -> Result<(), LanguageError> {
        let needs_the_runtime = |text: &[u8]| memchr::memmem::find(text, b"__mutare").is_some();
        for (file, text) in files.iter_mut().filter(|(_, text)| needs_the_runtime(text)) {
            let name = Digest::of_content(file.as_str().as_bytes()).to_string();
            let included = format!("include_bytes!(concat!(env!(\"{VARIABLE}\"), \"/{name}\"))");
            text.extend(
                format!("\n#[cfg(not({HAS_THE_RUNTIME}))] const _: &[u8] = {included};").bytes(),
            );
            let path = self.folder.join(&name);
            if self.watched.insert(name, file.clone()).is_none() {
                fs::write(&path, "").map_err(LanguageError::io(&path))?;
            }
        }
        Ok(())
    }

    pub(super) fn learn(&mut self, build: &CargoBuild) -> Result<(), LanguageError> {
        let (read, before) = (self.watch.names_read(), self.found.len());
        let read = read.map_err(LanguageError::io(&self.folder))?;
        self.found.extend(read.iter().filter_map(|name| self.watched.get(name)).cloned());
        // Without its saved output a script runs again, even if it does not list the file as an input.
        for script in build.artifacts.scripts.iter().filter(|_| self.found.len() > before) {
            let _ = fs::remove_file(script.out_dir.with_file_name("output"));
        }
        Ok(())
    }
}
