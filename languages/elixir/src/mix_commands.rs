//! Every mutant as a plain edit, judged by `mix compile` and `mix test` alone.

use std::collections::BTreeSet;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_edits::{Commands, Reader};
use mutare_language::LanguageError;
use parking_lot::Mutex;

use super::command;
use super::mix::Mix;

pub(super) struct MixCommands {
    mix: Mix,
    /// What `--exclude` gets.
    filters: BTreeSet<String>,
    /// The copies of the project. The first gets partition 1, the second 2, and so on.
    roots: Mutex<Vec<Utf8PathBuf>>,
}

impl MixCommands {
    pub(super) fn new(mix: Mix, filters: BTreeSet<String>) -> Self {
        Self { mix, filters, roots: Mutex::default() }
    }

    fn partition(&self, root: &Utf8Path) -> usize {
        let mut roots = self.roots.lock();
        if !roots.iter().any(|it| it == root) {
            roots.push(root.to_owned());
        }
        roots.iter().take_while(|it| *it != root).count() + 1
    }

    fn task(&self, root: &Utf8Path, arguments: &[&str]) -> Command {
        let mut command = command::program("mix", root);
        command.env("MIX_BUILD_PATH", build_folder(root)).env("MIX_DEPS_PATH", self.mix.deps());
        command.env("MIX_TEST_PARTITION", self.partition(root).to_string()).args(arguments);
        command
    }
}

fn build_folder(root: &Utf8Path) -> Utf8PathBuf {
    root.join("_build/test")
}

impl Commands for MixCommands {
    fn name(&self) -> &str {
        "mix test"
    }

    fn link_dependencies(&self, root: &Utf8Path) -> Result<(), LanguageError> {
        self.mix.link_dependencies(&build_folder(root))
    }

    fn build(&self, root: &Utf8Path) -> Option<Command> {
        Some(self.task(root, &["compile", "--no-warnings-as-errors"]))
    }

    fn test(&self, root: &Utf8Path) -> Command {
        let mut command = self.task(root, &["test", "--seed", "0", "--max-failures", "1"]);
        command.args(["--no-warnings-as-errors", "--no-all-warnings"]);
        command.args(self.filters.iter().flat_map(|filter| ["--exclude", filter]));
        command
    }

    /// An edit that keeps a test file from compiling is killed.
    fn reader(&self) -> &Reader {
        &Reader::AnyFailure
    }
}
