//! Why a run stops when the unmutated project does not pass.

use mutare_sandbox::End;

use super::Reader;
use super::trial::Trial;
use crate::{LanguageError, Status, writable_hint};

pub(super) fn of_build(build: &Trial) -> LanguageError {
    unrun("the build command", build).unwrap_or_else(|| LanguageError::Broken(account(build)))
}

pub(super) fn of_tests(tests: &Trial, reader: &Reader) -> LanguageError {
    unrun("the test command", tests).unwrap_or_else(|| match tests.status {
        Status::Unviable => LanguageError::Broken(account(tests)),
        Status::Unreadable => {
            LanguageError::NoResult { output: account(tests), advice: reader.advice() }
        }
        _ => LanguageError::Red(account(tests)),
    })
}

fn unrun(command: &'static str, trial: &Trial) -> Option<LanguageError> {
    (trial.status == Status::Unreadable && trial.could_not_run())
        .then(|| LanguageError::CannotRun { command, output: trial.tail().to_owned() })
}

pub(super) fn account(trial: &Trial) -> String {
    let end = match trial.end {
        End::Exited(code) => format!("exited with {code}"),
        End::Crashed(signal) | End::Killed(signal) => format!("was ended by signal {signal}"),
        End::OutOfTime => "ran out of time".to_owned(),
        End::OutOfMemory => "overran `memory_mib`".to_owned(),
    };
    let hint = writable_hint(&trial.accesses.refused);
    format!("{}\n(the command {end}){hint}", trial.tail()).trim_start().to_owned()
}
