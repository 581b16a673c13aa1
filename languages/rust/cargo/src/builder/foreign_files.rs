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

use super::Builder;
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
    /// How many builds have had such a compilation.
    spoiled_builds: u32,
}

impl ForeignFiles {
    pub(super) fn watch(state: &Utf8Path) -> Result<Self, LanguageError> {
        let folder = folder(state);
        tool::empty_folder(&folder)?;
        let watch = ReadWatch::start(&folder);
        Ok(Self {
            folder,
            watch,
            watched: BTreeMap::new(),
            found: BTreeSet::new(),
            spoiled_builds: 0,
        })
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

    /// Changes the scripts, so that Cargo runs them on this text even if they do not list it as an input.
    pub(super) fn renew_scripts(
        &self,
        files: &mut Overlay,
        builder: &Builder,
    ) -> Result<(), LanguageError> {
        let scripts = builder.members.build_scripts();
        for script in scripts.filter(|it| it.may_start_a_compiler || self.spoiled_builds > 0) {
            let mut text = match files.remove(&script.source) {
                Some(text) => text,
                None => builder.context.mirror.read(&script.source)?,
            };
            text.extend(format!("\n// {}", self.spoiled_builds).bytes());
            files.insert(script.source, text);
        }
        Ok(())
    }

    pub(super) fn learn(&mut self) -> Result<(), LanguageError> {
        let read = self.watch.names_read().map_err(LanguageError::io(&self.folder))?;
        let files = Vec::from_iter(read.iter().filter_map(|name| self.watched.get(name)).cloned());
        self.spoiled_builds += u32::from(!files.is_empty());
        self.found.extend(files);
        Ok(())
    }
}
