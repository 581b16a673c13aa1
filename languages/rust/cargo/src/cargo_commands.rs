//! `cargo test` itself, with which `audit --by-edit` checks the switches and the edits alike.

use std::process::Command;

use camino::Utf8Path;
use mutare_edits::{Commands, Reader};
use mutare_language::environment;

use crate::builder::configure;
use crate::compiler::Compiler;
use crate::workspace::Selection;

pub(crate) struct CargoCommands {
    pub(crate) compiler: Compiler,
    pub(crate) selection: Selection,
}

impl CargoCommands {
    fn cargo_test(&self, root: &Utf8Path, arguments: impl IntoIterator<Item = String>) -> Command {
        let mut command = self.compiler.cargo("test", root);
        configure(&mut command, &self.selection, &root.join("target"));
        self.compiler.add_flags(&mut command, &[]);
        environment::fix(&mut command);
        // The build is copied back before each run, and an incremental one is many times larger.
        command.env("CARGO_INCREMENTAL", "0").args(arguments);
        command
    }
}

impl Commands for CargoCommands {
    fn name(&self) -> &str {
        "cargo test"
    }

    fn build(&self, root: &Utf8Path) -> Option<Command> {
        Some(self.cargo_test(root, ["--no-run".into()]))
    }

    fn test(&self, root: &Utf8Path) -> Command {
        self.cargo_test(
            root,
            ["--".into()].into_iter().chain(self.selection.test_arguments().words()),
        )
    }

    /// An edit that keeps a doctest from compiling is killed.
    fn reader(&self) -> &Reader {
        &Reader::AnyFailure
    }
}
