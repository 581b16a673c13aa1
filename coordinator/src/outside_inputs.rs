//! What the probe saw tests take from outside the sandbox, which no manifest holds.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::Accesses;
use mutare_schema::Digest;
use serde::{Deserialize, Serialize};

/// The kernel makes these up as they are read.
const NOT_FILES: [&str; 3] = ["/dev", "/proc", "/sys"];

#[derive(Debug, Serialize, Deserialize)]
pub struct OutsideInputs {
    /// A port or a socket that some test calls.
    pub service: Option<String>,
    files: BTreeSet<Utf8PathBuf>,
    fingerprint: String,
}

impl OutsideInputs {
    pub(crate) fn of(sandbox: &Utf8Path, tests: &[&Accesses]) -> Self {
        let is_outside = |path: &&Utf8PathBuf| {
            !path.starts_with(sandbox) && !NOT_FILES.iter().any(|it| path.starts_with(it))
        };
        let wanted = tests.iter().flat_map(|it| it.opened.union(&it.missing)).filter(is_outside);
        let mut files: BTreeSet<_> = wanted.cloned().collect();
        // A folder changes with each of its entries, which matters only to a test that lists it.
        files.retain(|path| !path.is_dir());
        files.extend(tests.iter().flat_map(|it| &it.listed).filter(is_outside).cloned());
        let service = tests.iter().find_map(|it| it.services.first().cloned());
        Self { service, fingerprint: fingerprint(&files), files }
    }

    /// There is no telling whether a service is unchanged.
    pub fn are_unchanged(&self) -> bool {
        self.service.is_none() && self.fingerprint == fingerprint(&self.files)
    }
}

fn fingerprint(files: &BTreeSet<Utf8PathBuf>) -> String {
    let state = |path| fs::metadata(path).ok().map(|it| (it.len(), it.modified().ok()));
    Digest::of_content(format!("{:?}", Vec::from_iter(files.iter().map(state))).as_bytes())
        .to_string()
}
