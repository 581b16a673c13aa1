//! Paths as the manifest writes them.

use camino::{Utf8Component, Utf8Path};
use mutare_schema::RelPath;

/// Resolves `.` and `..` in a path that is relative to the root. `None` if it is absolute.
pub fn normalise(path: &Utf8Path) -> Option<RelPath> {
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if names.pop_if(|last| *last != "..").is_some() => {}
            Utf8Component::ParentDir | Utf8Component::Normal(_) => names.push(component.as_str()),
            Utf8Component::RootDir | Utf8Component::Prefix(_) => return None,
        }
    }
    RelPath::new(&names.join("/")).ok()
}

/// `path`, which is absolute or relative to `root`, as seen from `root`.
pub fn relative(path: &Utf8Path, root: &Utf8Path) -> Option<RelPath> {
    normalise(&pathdiff::diff_utf8_paths(root.join(path), root)?)
}
