//! `cargo test` itself, with which `audit --by-edit` checks the switches and the edits alike.

use std::process::Command;
use std::sync::Arc;

use camino::Utf8Path;
use mutare_edits::{CommandSuite, Commands, LaterLines, Reader};
use mutare_language::LanguageError::{Broken, CannotRun, Red, Unnoticed};
use mutare_language::{Build, BuildOutput, LanguageError, environment};
use mutare_schema::{Map, Policy, RelPath};

use crate::builder::{Builder, cargo, without_running};
use crate::tools::Tools;
use crate::workspace::{Members, Selection, TestTool};

const ONE_BY_ONE: &str = "so mutare starts each test of an edit itself";

/// A suite whose one test is `cargo test`. `None`, with a warning, if that cannot judge an edit.
pub(crate) fn suite(
    Builder { context, tools, selection, members, .. }: &Builder,
    policy: &Policy,
    map: &Map,
    BuildOutput { settled, layout, tests, .. }: &BuildOutput,
) -> Result<Option<Build>, LanguageError> {
    if !policy.quarantine.is_empty() {
        tracing::warn!("`cargo test` cannot leave out the quarantine, {ONE_BY_ONE}");
        return Ok(None);
    }
    let (settled, layout) = (settled.clone(), layout.clone());
    let mut output = BuildOutput { settled, layout, ..BuildOutput::default() };
    // One command already uses all the threads that the user or a test group allows.
    output.tests.most_at_once = (selection.test_arguments().threads().is_some()
        || std::env::var_os("RUST_TEST_THREADS").is_some()
        || selection.test_tool() == TestTool::Nextest)
        .then_some(1);
    let commands = CargoCommands {
        tools: tools.clone(),
        selection: selection.clone(),
        members: Arc::clone(members),
    };
    let edits = tests.edits.iter().copied();
    match CommandSuite::new(context, commands, policy, map, edits).check(output, &[]) {
        // Unlike mutare's own build, this one is confined and has limits.
        Err(error @ (Red(_) | Broken(_) | CannotRun { .. } | Unnoticed)) => {
            tracing::debug!("{error}");
            tracing::warn!("`cargo test` fails, {ONE_BY_ONE}");
            Ok(None)
        }
        built => built.map(Some),
    }
}

struct CargoCommands {
    tools: Tools,
    selection: Selection,
    members: Arc<Members>,
}

impl CargoCommands {
    fn cargo(&self, subcommand: &[&str], root: &Utf8Path) -> Command {
        let mut command =
            cargo(&self.tools, &self.selection, subcommand, root, &root.join("target"));
        environment::fix(&mut command);
        for (name, _) in environment::defaults() {
            if !self.tools.config.in_files(&["env", name]).is_null() {
                command.env_remove(name);
            }
        }
        // The build is copied back before each run, and an incremental one is many times larger.
        command.arg("--config=build.incremental=false");
        command
    }
}

impl Commands for CargoCommands {
    fn name(&self) -> &str {
        "cargo test"
    }

    fn build(&self, root: &Utf8Path, _: usize) -> Option<Command> {
        let mut command = self.cargo(&["test"], root);
        without_running(&mut command, &self.selection);
        Some(command)
    }

    fn fails_a_test(&self, edited: &RelPath, said: &str) -> bool {
        self.members.fails_only_where_used(edited, said)
    }

    fn test(&self, root: &Utf8Path, _: usize) -> Command {
        let chosen = self.selection.test_arguments();
        let (subcommand, arguments) = match self.selection.test_tool() {
            TestTool::Cargo => (&["test"][..], chosen.words()),
            TestTool::Nextest => (&["nextest", "run"][..], chosen.choice_for_nextest()),
        };
        let mut command = self.cargo(subcommand, root);
        command.envs(chosen.threads().map(|count| ("NEXTEST_TEST_THREADS", count.to_string())));
        command.arg("--").args(arguments);
        command
    }

    /// An edit that keeps a doctest from compiling is killed.
    fn reader(&self) -> &Reader {
        &Reader::AnyFailure
    }

    /// A switch moves no line, and a test can see one through `line!()`.
    fn later_lines(&self) -> LaterLines {
        LaterLines::Stay
    }

    fn rebuilds_future_files(&self) -> bool {
        true
    }
}
