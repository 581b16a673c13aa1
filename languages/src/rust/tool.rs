//! Starting Cargo and the compiler.

use std::process::Command;

use camino::Utf8Path;
use mutare_sandbox::{Captured, End, Lane};

use crate::LanguageError;

pub(super) fn cargo(dir: &Utf8Path) -> Command {
    let mut command = Command::new("cargo");
    command
        .current_dir(dir)
        .env("CARGO_TERM_COLOR", "never")
        .env("CARGO_TERM_PROGRESS_WHEN", "never");
    command
}

/// Its standard output, or `refusal` of its standard error.
pub(super) fn succeed(
    lane: &mut Lane,
    command: &mut Command,
    refusal: impl FnOnce(String) -> LanguageError,
) -> Result<String, LanguageError> {
    let captured = finish(lane, command)?;
    if captured.end.is_success() {
        Ok(text(&captured.stdout))
    } else {
        Err(refusal(text(&captured.stderr)))
    }
}

/// A tool that did not get to exit has said nothing about the project.
pub(super) fn finish(lane: &mut Lane, command: &mut Command) -> Result<Captured, LanguageError> {
    let captured = lane.capture(command)?;
    let errors = text(&captured.stderr);
    let is_the_machine =
        ["No space left on device", "SIGKILL"].iter().any(|sign| errors.contains(sign));
    match captured.end {
        End::Exited(0) => Ok(captured),
        End::Exited(_) if !is_the_machine => Ok(captured),
        _ => Err(LanguageError::Tool {
            tool: command.get_program().display().to_string(),
            output: errors,
        }),
    }
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}
