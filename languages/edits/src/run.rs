//! What the end of a command, and its output, say about an edit.

use std::time::Duration;

use camino::Utf8Path;
use mutare_language::tool::{FULL_DISK, machine_fault};
use mutare_language::{LanguageError, Status};
use mutare_sandbox::{Accesses, End, Finished};
use mutare_schema::{Cause, RelPath};

use super::Reader;
use super::readers::{Sign, Tests, names_a_build_error, names_a_syntax_error_in};

/// What a shell exits with when a command cannot be run, or is not found.
const CANNOT_RUN: [i32; 2] = [126, 127];
const SHOWN_LINES: usize = 40;

/// One run of a build command or a test command.
pub(super) struct CommandRun {
    pub(super) status: Status,
    pub(super) end: End,
    pub(super) elapsed: Duration,
    /// Without colour codes.
    pub(super) output: String,
    /// How many tests passed.
    pub(super) passed: u64,
    /// Whether a compiler or a parser named an error in the edited file.
    pub(super) blames_the_edit: bool,
    pub(super) accesses: Accesses,
}

impl CommandRun {
    pub(super) fn of_build(
        finished: Finished,
        edited: Option<&RelPath>,
    ) -> Result<Self, LanguageError> {
        let mut run = Self::unread(finished)?;
        run.blames_the_edit = !run.end.is_success() && run.names_an_error_in(edited);
        run.status = match run.end {
            End::Exited(0) => Status::Passed,
            End::Killed(signal) => Status::Signalled(signal),
            _ if run.could_not_run() => Status::Unreadable,
            // A build that never ends has not compiled the edit either.
            _ => Status::Unviable,
        };
        Ok(run.doubting_the_machine())
    }

    pub(super) fn of_tests(
        finished: Finished,
        reader: &Reader,
        root: &Utf8Path,
        edited: Option<&RelPath>,
    ) -> Result<Self, LanguageError> {
        let mut run = Self::unread(finished)?;
        let Tests { result, passed } = reader.read(&run.lines(), root);
        let has_passed = run.end.is_success() && matches!(result, Sign::Passed | Sign::Ran);
        (run.passed, run.blames_the_edit) = (passed, !has_passed && run.names_an_error_in(edited));
        run.status = Status::of_stopped(run.end).unwrap_or_else(|| {
            if has_passed { Status::Passed } else { run.failure(reader, result) }
        });
        Ok(run.doubting_the_machine())
    }

    /// A compiler that was killed has said nothing about the edit.
    fn doubting_the_machine(mut self) -> Self {
        if self.status == Status::Unviable && machine_fault(&self.output).is_some() {
            self.status = Status::Unreadable;
        }
        self
    }

    fn unread(Finished { end, output, elapsed }: Finished) -> Result<Self, LanguageError> {
        let output = anstream::adapter::strip_str(&String::from_utf8_lossy(&output)).to_string();
        let end = match end {
            // This is how a shell passes on the death of its child.
            End::Exited(code) if End::is_from_outside(code - 128) => End::Killed(code - 128),
            end => end,
        };
        let run = Self {
            status: Status::Unreadable,
            end,
            elapsed,
            output,
            passed: 0,
            blames_the_edit: false,
            accesses: Accesses::default(),
        };
        if !end.is_success() && run.output.contains(FULL_DISK) {
            let tool = "a command in the sandbox".to_owned();
            return Err(LanguageError::Tool { tool, output: run.tail().to_owned() });
        }
        Ok(run)
    }

    fn lines(&self) -> Vec<&str> {
        self.output.split(['\n', '\r']).map(str::trim).collect()
    }

    fn names_an_error_in(&self, edited: Option<&RelPath>) -> bool {
        edited.is_some_and(|file| names_a_syntax_error_in(file, &self.lines()))
    }

    fn failure(&self, reader: &Reader, result: Sign) -> Status {
        match result {
            _ if matches!(reader, Reader::AnyFailure) && !self.could_not_run() => {
                Status::Failed(Cause::Failed)
            }
            // Most runners count a file that does not parse as a failed test.
            _ if self.blames_the_edit => Status::Unviable,
            Sign::Failed => Status::Failed(Cause::Failed),
            _ if names_a_build_error(&self.lines()) => Status::Unviable,
            Sign::Ran if !self.could_not_run() => Status::Failed(Cause::Failed),
            Sign::Ran | Sign::Passed | Sign::Unknown => Status::Unreadable,
        }
    }

    pub(super) fn could_not_run(&self) -> bool {
        matches!(self.end, End::Exited(code) if CANNOT_RUN.contains(&code))
    }

    /// As much of the output as a message should hold.
    pub(super) fn tail(&self) -> &str {
        let output = self.output.trim();
        let by_lines = output.rmatch_indices('\n').nth(SHOWN_LINES).map_or(0, |(at, _)| at + 1);
        let by_bytes = output.len().saturating_sub(Finished::OUTPUT_BYTES);
        &output[by_lines.max(output.floor_char_boundary(by_bytes))..]
    }
}
