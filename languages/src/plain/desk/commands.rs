//! Running the commands in a job's copy, as it is now.

use std::process::Command;

use mutare_sandbox::{ChildError, Finished, Limits};
use mutare_schema::RelPath;

use super::Desk;
use crate::LanguageError;
use crate::plain::Commands;
use crate::plain::trial::Trial;

/// Result lines and syntax errors can be followed by much else.
const READ_BYTES: usize = 4 << 20;
const BASELINE_OUTPUT_MIB: usize = 512;

impl Desk {
    pub(super) fn build(
        &mut self,
        commands: &dyn Commands,
    ) -> Result<Option<Trial>, LanguageError> {
        let Some(command) = commands.build(self.root()) else { return Ok(None) };
        Trial::of_build(self.run(command, self.build_limits)?).map(Some)
    }

    pub(super) fn test(
        &mut self,
        commands: &dyn Commands,
        limits: Limits,
        edited: Option<&RelPath>,
    ) -> Result<Trial, LanguageError> {
        commands.reader().forget_results(self.root())?;
        let finished = self.run(commands.test(self.root()), limits)?;
        Trial::of_tests(finished, commands.reader(), self.root(), edited)
    }

    pub(in crate::plain) fn run(
        &mut self,
        mut command: Command,
        limits: Limits,
    ) -> Result<Finished, LanguageError> {
        if command.get_current_dir().is_none() {
            command.current_dir(self.root()).env("PWD", self.root());
        }
        command.env("TMPDIR", self.bench.empty_scratch()?);
        // Until the first edit there is no budget that would stop a flood soon.
        let limit_mib = (!self.has_edited).then_some(BASELINE_OUTPUT_MIB);
        self.lane.run_keeping(&mut command, limits, READ_BYTES, limit_mib).map_err(|error| {
            match error {
                ChildError::TooMuchOutput { limit_mib, .. } => {
                    LanguageError::Red(format!("a command printed more than {limit_mib} MiB"))
                }
                error => error.into(),
            }
        })
    }
}
