//! Refusing to publish a build that has a secret of the planner's compiled in.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use memchr::memmem;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use mutare_checkout::Checkout;
use mutare_language::LanguageError;
use mutare_sandbox::{archive, file_holds};

use crate::PlanError;

/// How compressed data starts. Erlang keeps a module's literals so.
const ZLIB: [u8; 2] = [0x78, 0x9c];
const MOST_INFLATED_BYTES: usize = 64 << 20;

/// Names and values.
pub(super) struct Secrets(Vec<(String, String)>);

impl Secrets {
    /// Those that a build gets. A value that the project's own files hold is no secret.
    pub(super) fn of(Checkout { context, manifest, .. }: &Checkout) -> Self {
        let withheld = context.supervisor.withheld();
        let mut all =
            Vec::from_iter(mutare_store::secret_variables().filter(|it| !withheld.contains(&it.0)));
        for file in &manifest.artifact.files {
            let (path, values) =
                (context.mirror.root().join(file.path.as_str()), all.iter().map(|it| &*it.1));
            let found = file_holds(path.as_std_path(), &Vec::from_iter(values)).unwrap_or_default();
            found.into_iter().rev().for_each(|position| _ = all.remove(position));
        }
        Self(all)
    }

    /// Before the first upload, so that a refusal leaves nothing in the store.
    pub(super) fn check_files(
        &self,
        paths: &[Utf8PathBuf],
        sandbox: &Utf8Path,
    ) -> Result<(), PlanError> {
        for path in paths.iter().filter(|_| !self.0.is_empty()) {
            for file in archive::files_in(path, sandbox) {
                let (bytes, place) =
                    (fs::read(&file).map_err(LanguageError::io(path))?, file.display().to_string());
                self.check(&bytes, &place)?;
                for start in memmem::find_iter(&bytes, &ZLIB) {
                    let inflated =
                        decompress_to_vec_zlib_with_limit(&bytes[start..], MOST_INFLATED_BYTES);
                    self.check(&inflated.unwrap_or_else(|failed| failed.output), &place)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn check(&self, bytes: &[u8], place: &str) -> Result<(), PlanError> {
        match self.0.iter().find(|(_, value)| memmem::find(bytes, value.as_bytes()).is_some()) {
            Some((name, _)) => {
                Err(PlanError::SecretInBundle { name: name.clone(), place: place.to_owned() })
            }
            None => Ok(()),
        }
    }
}
