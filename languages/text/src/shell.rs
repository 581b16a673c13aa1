//! The user's commands, as `/bin/sh` runs them.

use std::env;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_edits::{Commands, Reader};
use mutare_language::{LanguageError, environment};

use super::links;

/// Variables that would make all jobs build in one folder.
const DROPPED: [&str; 5] = [
    "CARGO_BUILD_BUILD_DIR",
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_TARGET_DIR",
    "MIX_BUILD_PATH",
    "MIX_BUILD_ROOT",
];

pub(super) struct Shell {
    pub(super) test: String,
    pub(super) build: Option<String>,
    pub(super) reader: Reader,
    /// The user's project, and its folders that each job links to.
    pub(super) project: Utf8PathBuf,
    pub(super) linked: Vec<Utf8PathBuf>,
    /// A folder that every job may write to.
    pub(super) cache: Utf8PathBuf,
}

impl Commands for Shell {
    fn name(&self) -> &str {
        &self.test
    }

    fn link_dependencies(&self, root: &Utf8Path) -> Result<(), LanguageError> {
        self.linked.iter().try_for_each(|folder| links::link(&self.project, folder, root))
    }

    fn build(&self, root: &Utf8Path, _: usize) -> Option<Command> {
        self.build.as_ref().map(|script| self.in_project(script, root))
    }

    fn test(&self, root: &Utf8Path, _: usize) -> Command {
        self.in_project(&self.test, root)
    }

    fn reader(&self) -> &Reader {
        &self.reader
    }

    fn parser(&self, path: &Utf8Path) -> Option<Command> {
        let mut command = sh(match path.extension()? {
            "py" => {
                r#"python3 -I -S -c 'import sys; compile(sys.stdin.buffer.read(), "", "exec")' <"$1""#
            }
            "js" | "mjs" | "cjs" => r#"node --check "$1""#,
            "rb" => r#"ruby -c "$1""#,
            "pl" | "pm" => r#"perl -Ilib -I. -c "$1""#,
            "lua" => r#"luac -p "$1""#,
            "php" => r#"php -l "$1""#,
            "sh" | "bash" => r#"bash -n "$1""#,
            _ => return None,
        });
        command.args(["sh", path.as_str()]);
        Some(command)
    }
}

fn sh(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}

impl Shell {
    fn in_project(&self, script: &str, root: &Utf8Path) -> Command {
        let mut command = sh(script);
        environment::fix(&mut command);
        DROPPED.iter().for_each(|name| _ = command.env_remove(name));
        // uv would write to the linked environment.
        command.env("UV_NO_SYNC", "1");
        // Go would answer for an unmutated run from its cache.
        let go_flags = env::var("GOFLAGS").unwrap_or_default();
        command.env("GOFLAGS", format!("{go_flags} -count=1").trim_start());
        // Go cannot work without writing to its cache.
        command.env("GOCACHE", self.cache.join("go"));
        if root.join("Cargo.toml").is_file() {
            // Cargo's own settings can name a shared folder too.
            command.envs(
                ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|it| (it, root.join("target"))),
            );
        }
        command
    }
}
