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
    let said = || errors.lines().filter(|line| !may_quote_source(line));
    SIGNS.iter().find(|(sign, _)| said().any(|line| line.contains(sign))).map(|&(_, cause)| cause)
}

/// Compilers show the project's own text in a message of JSON, or after a line's number and a bar.
fn may_quote_source(line: &str) -> bool {
    let after_a_number = line.trim_start().strip_prefix(|it: char| it.is_ascii_digit());
    let rest = after_a_number.map(|it| it.trim_start_matches(|it: char| it.is_ascii_digit()));
    line.starts_with('{') || rest.is_some_and(|it| it.trim_start().starts_with(['|', '│']))
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}

pub fn empty_folder(folder: &Utf8Path) -> Result<(), LanguageError> {
    mutare_sandbox::empty_folder(folder).map_err(LanguageError::io(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_that_a_compiler_quotes_is_no_fault_of_the_machine() {
        let quotes = [r#"{"text":""#, " 12 | f(\"", "    3 │   raise \""];
        for start in quotes {
            assert_eq!(machine_fault(&format!("error\n{start}{FULL_DISK}\"\n")), None, "{start}");
        }
        assert_eq!(machine_fault(&format!("12 | f()\n28: {FULL_DISK}\n")), Some(FULL_DISK));
    }
}
