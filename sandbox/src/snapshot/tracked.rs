//! The files that git tracks.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::git;

/// The absolute paths of the tracked files below `top`, submodules included.
pub fn files(top: &Utf8Path) -> BTreeSet<Utf8PathBuf> {
    if !git::is_in_a_repository(top) {
        return BTreeSet::new();
    }
    let listing = git::ask(top, &["ls-files", "-z", "--recurse-submodules"]);
    let listing = listing.unwrap_or_else(|cause| {
        tracing::warn!("ignored files that git tracks in {top:?} are not mirrored: {cause:?}");
        Vec::new()
    });
    let names = listing.split(|&byte| byte == 0).filter_map(|name| str::from_utf8(name).ok());
    names.filter(|name| !name.is_empty()).map(|name| top.join(name)).collect()
}
