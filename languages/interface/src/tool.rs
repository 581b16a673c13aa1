//! Running a build tool.

use std::process::Command;

use camino::Utf8Path;
use mutare_sandbox::{Captured, End, Limits, ProcessGroup};

use crate::LanguageError;

pub const FULL_DISK: &str = "No space left on device";

/// The command's standard output, or `refusal` of its standard error.
pub fn succeed(
    process_group: &mut ProcessGroup,
    command: &mut Command,
    refusal: impl FnOnce(String) -> LanguageError,
) -> Result<String, LanguageError> {
    let captured = finish(process_group, command)?;
    if captured.end.is_success() {
        Ok(text(&captured.stdout))
    } else {
        Err(refusal(text(&captured.stderr)))
    }
}

/// A tool that did not get to exit has said nothing about the project.
pub fn finish(
    process_group: &mut ProcessGroup,
    command: &mut Command,
) -> Result<Captured, LanguageError> {
    finish_within(process_group, command, Limits::default())
}

pub fn finish_within(
    process_group: &mut ProcessGroup,
    command: &mut Command,
    limits: Limits,
) -> Result<Captured, LanguageError> {
    let captured = process_group.capture_within(command, limits)?;
    let errors = text(&captured.stderr);
    let is_the_machine = machine_fault(&errors).is_some();
    match captured.end {
        End::Exited(0) => Ok(captured),
        End::OutOfTime => Err(LanguageError::Overrun("time")),
        End::OutOfMemory => Err(LanguageError::Overrun("memory")),
        End::Exited(_) if !is_the_machine => Ok(captured),
        _ => Err(LanguageError::Tool {
            tool: command.get_program().display().to_string(),
            output: errors,
        }),
    }
}

/// What went wrong, if a tool's errors are the fault of neither the project nor a mutant.
pub fn machine_fault(errors: &str) -> Option<&'static str> {
    const KILLED: &str = "a program was killed, perhaps for want of memory";
    const SIGNS: &[(&str, &str)] = &[
        (FULL_DISK, FULL_DISK),
        // Erlang has its own spelling of the system's messages.
        ("no space left on device", FULL_DISK),
        // A linker that maps its output meets a full disk as a bus error.
        ("ld terminated with signal 7", FULL_DISK),
        ("ld terminated with signal 9", KILLED),
        // In the words of Cargo, rustc, GCC, Clang, Go and make.
        ("signal: 9, SIGKILL", KILLED),
        ("signal: 9 (SIGKILL)", KILLED),
        ("Killed signal terminated program", KILLED),
        ("unable to execute command: Killed", KILLED),
        (": signal: killed", KILLED),
        ("] Killed", KILLED),
    ];
    SIGNS.iter().find(|(sign, _)| errors.contains(sign)).map(|&(_, cause)| cause)
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}

pub fn empty_folder(folder: &Utf8Path) -> Result<(), LanguageError> {
    mutare_sandbox::empty_folder(folder).map_err(LanguageError::io(folder))
}
