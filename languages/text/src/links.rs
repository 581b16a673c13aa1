//! Installed dependencies, which each job uses where they are.

use std::os::unix::fs::symlink;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_language::LanguageError;
use mutare_schema::RelPath;
use walkdir::WalkDir;

pub(super) const NODE_MODULES: &str = "node_modules";
const ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];
/// What tools write into `node_modules`. Each job gets its own.
const CACHES: [&str; 4] = [".cache", ".vite", ".vite-temp", ".vitest"];

/// The folders of the root that hold installed dependencies.
pub(super) fn installed(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let environments =
        ENVIRONMENTS.into_iter().filter(|it| root.join(it).join("pyvenv.cfg").is_file());
    let modules = root.join(NODE_MODULES).is_dir().then_some(NODE_MODULES);
    environments.chain(modules).map(Utf8PathBuf::from).collect()
}

/// The `node_modules` of the packages below the root.
pub(super) fn of_packages(root: &Utf8Path, files: &[RelPath]) -> Vec<Utf8PathBuf> {
    let packages = files.iter().filter_map(|file| file.as_str().strip_suffix("/package.json"));
    let folders = packages.map(|package| Utf8Path::new(package).join(NODE_MODULES));
    folders.filter(|folder| !folder.starts_with("..") && root.join(folder).is_dir()).collect()
}

/// Makes `folder` of the project at `root` usable from `copy`, unless the copy has it already.
pub(super) fn link(
    root: &Utf8Path,
    folder: &Utf8Path,
    copy: &Utf8Path,
) -> Result<(), LanguageError> {
    let (from, to) = (root.join(folder), copy.join(folder));
    let is_behind_a_link = folder.ancestors().any(|it| copy.join(it).is_symlink());
    // The mirror may have kept empty folders here.
    let has_files = || WalkDir::new(&to).into_iter().flatten().any(|it| !it.file_type().is_dir());
    if is_behind_a_link || has_files() {
        return Ok(());
    }
    let _ = fs::remove_dir_all(&to);
    fs::create_dir_all(to.parent().unwrap_or(copy)).map_err(LanguageError::io(&to))?;
    let linked = match folder.file_name() {
        Some(NODE_MODULES) => link_modules(&from, &to, root, copy),
        _ => symlink(&from, &to),
    };
    linked.map_err(LanguageError::io(&to))
}

/// Links each entry by itself, so that a workspace's own packages lead into the copy.
fn link_modules(
    from: &Utf8Path,
    to: &Utf8Path,
    root: &Utf8Path,
    copy: &Utf8Path,
) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in from.read_dir_utf8()?.flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        if name.starts_with('@') && entry.file_type()?.is_dir() {
            link_modules(path, &to.join(name), root, copy)?;
        } else if !CACHES.contains(&name) {
            let real = path.canonicalize_utf8().unwrap_or_else(|_| path.to_owned());
            let own =
                real.strip_prefix(root).ok().filter(|it| it.iter().all(|it| it != NODE_MODULES));
            let in_copy = own.map(|own| copy.join(own)).filter(|it| it.exists());
            symlink(in_copy.unwrap_or(real), to.join(name))?;
        }
    }
    Ok(())
}
