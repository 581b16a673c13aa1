//! Running the commands in a job's copy, as it is now.

use std::process::Command;

use mutare_language::{Allowance, LanguageError};
use mutare_sandbox::{ChildError, Conditions, Finished, Limits};
use mutare_schema::RelPath;

use super::CommandJob;
use crate::Commands;
use crate::run::CommandRun;

/// Result lines and syntax errors can be followed by much else.
const READ_BYTES: usize = 4 << 20;
const BASELINE_OUTPUT_MIB: usize = 512;

impl CommandJob {
    pub(super) fn build(
        &mut self,
        commands: &dyn Commands,
        edited: Option<&RelPath>,
    ) -> Result<Option<CommandRun>, LanguageError> {
        let Some(command) = commands.build(self.root()) else { return Ok(None) };
        let logged = Conditions { is_logged: !self.has_edited, ..Conditions::default() };
        let finished = self.run(command, self.build_limits, logged)?;
        Ok(Some(CommandRun {
            accesses: self.process_group.accesses(),
            ..CommandRun::of_build(finished, edited)?
        }))
    }

    pub(super) fn test(
        &mut self,
        commands: &dyn Commands,
        allowance: Allowance,
        edited: Option<&RelPath>,
    ) -> Result<CommandRun, LanguageError> {
        commands.reader().forget_results(self.root())?;
        let finished =
            self.run(commands.test(self.root()), allowance.limits(), allowance.conditions)?;
        let run = CommandRun::of_tests(finished, commands.reader(), self.root(), edited)?;
        Ok(CommandRun { accesses: self.process_group.accesses(), ..run })
    }

    pub(crate) fn run(
        &mut self,
        mut command: Command,
        limits: Limits,
        conditions: Conditions,
    ) -> Result<Finished, LanguageError> {
        if command.get_current_dir().is_none() {
            command.current_dir(self.root()).env("PWD", self.root());
        }
        command.env("TMPDIR", self.copy.empty_scratch()?);
        self.process_group.set_conditions(conditions)?;
        // Until the first edit there is no budget that would stop a flood soon.
        let limit_mib = (!self.has_edited).then_some(BASELINE_OUTPUT_MIB);
        self.process_group.run_keeping(&mut command, limits, READ_BYTES, limit_mib).map_err(
            |error| match error {
                ChildError::TooMuchOutput { limit_mib, .. } => {
                    LanguageError::Red(format!("a command printed more than {limit_mib} MiB"))
                }
                error => error.into(),
            },
        )
    }
}
