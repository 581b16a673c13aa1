//! What Cargo and rustup read from folders that the sandbox does not have around it.

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

const CONFIGS: [&str; 2] = [".cargo/config", ".cargo/config.toml"];
const TOOLCHAINS: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];

#[derive(Clone)]
pub(super) struct OuterConfig {
    /// Where the user would run `cargo test`.
    pub(super) dir: Utf8PathBuf,
    root: Utf8PathBuf,
}

impl OuterConfig {
    pub(super) fn new(dir: &Utf8Path, root: &Utf8Path) -> Self {
        Self { dir: dir.to_owned(), root: root.to_owned() }
    }

    /// The files to name to a Cargo that runs in `copy`, weakest first. None if it finds them all.
    pub(super) fn configs(&self, copy: &Utf8Path, cargo_home: Option<&Path>) -> Vec<Utf8PathBuf> {
        let is_not_home =
            |folder: &&Utf8Path| Some(folder.join(".cargo").as_std_path()) != cargo_home;
        let folders = self.dir.ancestors().filter(is_not_home);
        let mut configs: Vec<_> = folders
            .filter_map(|folder| first_in(if folder == self.root { copy } else { folder }, CONFIGS))
            .collect();
        if configs.iter().all(|config| config.starts_with(copy)) {
            configs.clear();
        }
        configs.reverse();
        configs
    }

    /// The configuration files that apply, and that the project does not hold.
    pub(super) fn outer_configs(&self) -> Vec<Utf8PathBuf> {
        let home = std::env::var_os("CARGO_HOME")
            .map(Into::into)
            .or_else(|| Some(std::env::home_dir()?.join(".cargo")));
        let of_home =
            home.and_then(|home| first_in(Utf8Path::from_path(&home)?, ["config", "config.toml"]));
        self.root
            .ancestors()
            .skip(1)
            .filter_map(|folder| first_in(folder, CONFIGS))
            .chain(of_home)
            .collect()
    }

    pub(super) fn has_a_toolchain_file_elsewhere(&self) -> bool {
        let nearest = self.dir.ancestors().find(|folder| first_in(folder, TOOLCHAINS).is_some());
        nearest.is_some_and(|folder| folder != self.root)
    }
}

fn first_in(folder: &Utf8Path, names: [&str; 2]) -> Option<Utf8PathBuf> {
    names.into_iter().map(|name| folder.join(name)).find(|file| file.is_file())
}
