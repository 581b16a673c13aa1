//! Paths as the manifest writes them.

use camino::Utf8Path;
use mutare_sandbox::{normalise_path, relative_path};
use mutare_schema::RelPath;

/// Resolves `.` and `..` in a path that is relative to the root. `None` if it is absolute.
pub fn normalise(path: &Utf8Path) -> Option<RelPath> {
    RelPath::new(normalise_path(path).as_str()).ok()
}

/// `path`, which is absolute or relative to `root`, as seen from `root`.
pub fn relative(path: &Utf8Path, root: &Utf8Path) -> Option<RelPath> {
    normalise(&relative_path(root, &root.join(path)))
}
