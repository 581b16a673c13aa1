//! Why a run stops when the unmutated project does not pass.

use mutare_language::{LanguageError, Status, writable_hint};
use mutare_sandbox::End;

use super::Reader;
use super::run::CommandRun;

pub(super) fn of_build(build: &CommandRun) -> LanguageError {
    unrun("the build command", build).unwrap_or_else(|| LanguageError::Broken(describe(build)))
}

pub(super) fn of_tests(tests: &CommandRun, reader: &Reader) -> LanguageError {
    unrun("the test command", tests).unwrap_or_else(|| match tests.status {
        Status::Unviable => LanguageError::Broken(describe(tests)),
        Status::Unreadable => {
            LanguageError::NoResult { output: describe(tests), advice: reader.advice() }
        }
        _ => LanguageError::Red(describe(tests)),
    })
}

fn unrun(command: &'static str, run: &CommandRun) -> Option<LanguageError> {
    (run.status == Status::Unreadable && run.could_not_run())
        .then(|| LanguageError::CannotRun { command, output: run.tail().to_owned() })
}

pub(super) fn describe(run: &CommandRun) -> String {
    let end = match run.end {
        End::Exited(code) => format!("exited with {code}"),
        End::Crashed(signal) | End::Killed(signal) => format!("was ended by signal {signal}"),
        End::OutOfTime => "ran out of time".to_owned(),
        End::OutOfMemory => "overran `memory_mib`".to_owned(),
    };
    let hint = writable_hint(&run.accesses.refused);
    format!("{}\n(the command {end}){hint}", run.tail()).trim_start().to_owned()
}
