//! Every mutant as a plain edit, judged by `mix compile` and `mix test` alone.

use std::collections::BTreeSet;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_edits::{Commands, Reader};
use mutare_language::LanguageError;

use super::command;
use super::mix::Mix;
use super::partition::{self, Slot};

pub(super) struct MixCommands {
    pub(super) mix: Mix,
    /// What `--exclude` gets.
    pub(super) filters: BTreeSet<String>,
}

impl MixCommands {
    fn task(&self, root: &Utf8Path, job: usize, arguments: &[&str]) -> Command {
        let mut command = command::program("mix", root);
        command.env("MIX_BUILD_PATH", build_folder(root)).env("MIX_DEPS_PATH", self.mix.deps());
        partition::set(command.args(arguments), &self.mix, job, Slot::Own);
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

    fn build(&self, root: &Utf8Path, job: usize) -> Option<Command> {
        Some(self.task(root, job, &["compile", "--no-warnings-as-errors"]))
    }

    fn test(&self, root: &Utf8Path, job: usize) -> Command {
        let mut command = self.task(root, job, &["test", "--seed", "0", "--max-failures", "1"]);
        command.args(["--no-warnings-as-errors", "--no-all-warnings"]);
        command.args(self.filters.iter().flat_map(|filter| ["--exclude", filter]));
        command
    }

    /// An edit that keeps a test file from compiling is killed.
    fn reader(&self) -> &Reader {
        &Reader::AnyFailure
    }
}
