//! Telling a user that confinement refused a write, and how to allow it.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

const NAMED: usize = 3;

/// Lines to append to a message about the unmutated project. Empty if nothing was refused.
pub fn writable_hint(refused: &BTreeSet<Utf8PathBuf>) -> String {
    if refused.is_empty() {
        return String::new();
    }
    // A file is made, replaced or removed by a right to its folder.
    let folders = refused.iter().filter_map(|path| path.ancestors().skip(1).find(|it| it.is_dir()));
    let folders = BTreeSet::from_iter(folders).into_iter().take(NAMED).map(as_a_setting);
    let paths = refused.iter().take(NAMED).map(|path| path.as_str());
    format!(
        "\nhint: tests may write only to their own copy of the project and to TMPDIR, so a write to {} \
         was refused; to allow it, put `writable = [{}]` in mutare.toml",
        Vec::from_iter(paths).join(", "),
        Vec::from_iter(folders).join(", "),
    )
}

fn as_a_setting(folder: &Utf8Path) -> String {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let text = match home.and_then(|home| folder.strip_prefix(home).ok()) {
        Some(inside) => format!("~/{inside}"),
        None => folder.to_string(),
    };
    toml::Value::from(text).to_string()
}
