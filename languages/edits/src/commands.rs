//! A project's own commands for building and testing.

use std::process::Command;

use camino::Utf8Path;
use mutare_language::LanguageError;
use mutare_schema::RelPath;

use crate::{LaterLines, Reader};

/// A folder of the language's state that all jobs may write to, for caches that go by content.
pub const SHARED_CACHE: &str = "cache";

/// How a project is built and tested. `root` is a job's copy of the project's root, and is where
/// commands run unless they say otherwise. They should keep what they build below it, since only
/// that is put back between mutants.
pub trait Commands: Send + Sync {
    /// The name of the one test that the suite has.
    fn name(&self) -> &str;

    /// Once for each job, before anything runs: adds what the mirror lacks, such as dependencies.
    fn link_dependencies(&self, _root: &Utf8Path) -> Result<(), LanguageError> {
        Ok(())
    }

    /// An edit that fails this command is unviable. Each edit is built on the unmutated build.
    fn build(&self, root: &Utf8Path, job: usize) -> Option<Command>;

    /// Whether a failed build, which `said` this, is of a kind that counts as a failed test.
    fn fails_a_test(&self, _edited: &RelPath, _said: &str) -> bool {
        false
    }

    /// What this command writes is undone after each run.
    fn test(&self, root: &Utf8Path, job: usize) -> Command;

    fn reader(&self) -> &Reader;

    fn later_lines(&self) -> LaterLines {
        LaterLines::MoveUp
    }

    /// Whether the test command would build again a file whose time was ahead of the build's.
    fn rebuilds_future_files(&self) -> bool {
        false
    }

    /// A command that succeeds only if the file at `path` parses, for when a syntax error
    /// cannot be told from a failed test by the output.
    fn parser(&self, _path: &Utf8Path) -> Option<Command> {
        None
    }
}
