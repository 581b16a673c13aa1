//! What Cargo and rustup read from folders that the sandbox does not have around it.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::normalise_path;

use crate::plain_cargo::cargo_home;
use crate::toml_file;

const CONFIGS: [&str; 2] = [".cargo/config", ".cargo/config.toml"];
const TOOLCHAINS: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];
const IN_CARGOS_HOME: [&str; 9] = [
    "bin",
    "git",
    "registry",
    "credentials.toml",
    ".crates.toml",
    ".crates2.json",
    ".global-cache",
    ".package-cache",
    ".package-cache-mutate",
];

#[derive(Clone)]
pub(super) struct OuterConfig {
    /// Where the user would run `cargo test`.
    pub(super) dir: Utf8PathBuf,
    pub(super) root: Utf8PathBuf,
}

impl OuterConfig {
    pub(super) fn new(dir: &Utf8Path, root: &Utf8Path) -> Self {
        Self { dir: dir.to_owned(), root: root.to_owned() }
    }

    /// The files to name to a Cargo that runs in `copy`, weakest first. None if it finds them all.
    pub(super) fn configs(&self, copy: &Utf8Path) -> Vec<Utf8PathBuf> {
        let home = cargo_home();
        let folders = self.dir.ancestors().filter(|folder| Some(folder.join(".cargo")) != home);
        // The copy lacks a file that git ignores.
        let copied = |folder: &Utf8Path| first_in(copy, CONFIGS).filter(|_| folder == self.root);
        let mut configs: Vec<_> = folders
            .filter_map(|folder| copied(folder).or_else(|| first_in(folder, CONFIGS)))
            .collect();
        if configs.iter().all(|config| config.starts_with(copy)) {
            configs.clear();
        }
        configs.reverse();
        configs
    }

    /// The configuration files that apply, and that the project may not hold.
    pub(super) fn outer_configs(&self) -> Vec<Utf8PathBuf> {
        let of_home = cargo_home().and_then(|home| first_in(&home, ["config", "config.toml"]));
        self.root
            .ancestors()
            .filter_map(|folder| first_in(folder, CONFIGS))
            .chain(of_home)
            .collect()
    }

    /// The files that the root's configuration includes, directly or not.
    pub(super) fn included(&self) -> BTreeSet<Utf8PathBuf> {
        let (mut found, mut waiting) =
            (BTreeSet::new(), Vec::from_iter(first_in(&self.root, CONFIGS)));
        while let Some(file) = waiting.pop() {
            let table = toml_file::read(&file).unwrap_or_default();
            let entries =
                table.get("include").and_then(toml::Value::as_array).into_iter().flatten();
            let paths = entries.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
            let files = paths.map(|path| normalise_path(&file.with_file_name(path)));
            waiting.extend(files.filter(|it| it.is_file() && found.insert(it.clone())));
        }
        found
    }

    /// What Cargo keeps in its home, if that is in the project, as CI caches often have it.
    pub(super) fn caches(&self) -> Vec<Utf8PathBuf> {
        let home = cargo_home().filter(|home| home.starts_with(&self.root));
        home.iter().flat_map(|home| IN_CARGOS_HOME.map(|name| home.join(name))).collect()
    }

    pub(super) fn has_a_toolchain_file_elsewhere(&self) -> bool {
        let nearest = self.dir.ancestors().find(|folder| first_in(folder, TOOLCHAINS).is_some());
        nearest.is_some_and(|folder| folder != self.root)
    }
}

fn first_in(folder: &Utf8Path, names: [&str; 2]) -> Option<Utf8PathBuf> {
    names.into_iter().map(|name| folder.join(name)).find(|file| file.is_file())
}
