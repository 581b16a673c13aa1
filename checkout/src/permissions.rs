//! The policy's `writable` paths, as they are on this machine.

use std::env;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_schema::Policy;

use crate::CheckoutError;

/// A path may start with `~` or `$NAME`, and is otherwise taken from `root`. A missing path is
/// made as a folder, and a path whose variable is not set is left out.
pub(crate) fn writable(
    policy: &Policy,
    root: &Utf8Path,
) -> Result<Vec<Utf8PathBuf>, CheckoutError> {
    let place = |written: &String| {
        let (first, rest) = written.split_once('/').unwrap_or((written, ""));
        let start = match first.strip_prefix('$') {
            Some(name) => env::var(name).ok().filter(|value| !value.is_empty())?.into(),
            None if first == "~" => Utf8PathBuf::try_from(env::home_dir()?).ok()?,
            None => return Some(root.join(written)),
        };
        Some(root.join(start).join(rest).components().collect())
    };
    let create = |path: Utf8PathBuf| match std::fs::create_dir_all(&path) {
        Err(source) if !path.exists() => Err(CheckoutError::NoFolder { dir: path, source }),
        _ => Ok(path),
    };
    policy.writable.iter().filter_map(place).map(create).collect()
}
