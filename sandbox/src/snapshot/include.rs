//! The globs that bring ignored files back.

use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::SnapshotError;
use crate::paths;

#[derive(Default)]
pub(super) struct Include {
    root: Utf8PathBuf,
    globs: GlobSet,
    /// What each glob starts with before its first wildcard.
    prefixes: Vec<Utf8PathBuf>,
}

impl Include {
    pub(super) fn new(root: &Utf8Path, patterns: &[String]) -> Result<Self, SnapshotError> {
        let mut globs = GlobSetBuilder::new();
        let mut prefixes = Vec::new();
        for pattern in patterns {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            globs.add(glob.map_err(SnapshotError::Include)?);
            let is_literal = |name: &&str| !name.contains(['*', '?', '[', '{', '\\']);
            prefixes.push(pattern.split('/').take_while(is_literal).collect());
        }
        let globs = globs.build().map_err(SnapshotError::Include)?;
        Ok(Self { root: root.to_owned(), globs, prefixes })
    }

    pub(super) fn matches(&self, path: &Utf8Path) -> bool {
        !self.globs.is_empty() && self.globs.is_match(paths::relative(&self.root, path))
    }

    pub(super) fn may_match_within(&self, folder: &Utf8Path) -> bool {
        let folder = paths::relative(&self.root, folder);
        self.prefixes.iter().any(|prefix| prefix.starts_with(&folder) || folder.starts_with(prefix))
    }
}
