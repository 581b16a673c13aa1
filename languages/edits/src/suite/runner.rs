//! One job's way of running the suite's one test.

use mutare_language::{Allowance, LanguageError, Outcome, Runner, Status, Switch};
use mutare_schema::Digest;

use super::PlainSuite;
use crate::run::CommandRun;

pub(super) struct PlainRunner<'a> {
    pub(super) suite: &'a PlainSuite,
    pub(super) job: usize,
}

impl Runner for PlainRunner<'_> {
    fn run(
        &mut self,
        test: &str,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let Self { suite, job } = *self;
        if test != suite.commands.name() {
            return Err(LanguageError::UnknownTest(test.to_owned()));
        }
        let context = suite.context(allowance);
        let run = suite.in_job(job, |command_job| match switch {
            Switch::On(mutant) => suite.try_mutant(mutant, command_job, &context),
            Switch::Probe | Switch::Off => {
                command_job.run_unmutated(context.commands, allowance).map(Some)
            }
        })?;
        let Some(run) = run else { return Ok(Outcome::of(Status::NotLoaded)) };
        let reached = match switch {
            Switch::Probe => suite.mutants.keys().copied().collect(),
            Switch::Off => Vec::new(),
            Switch::On(mutant) => vec![mutant],
        };
        // On a machine where tests skip, fewer pass.
        let trace =
            (switch == Switch::Probe).then(|| Digest::of_content(&run.passed.to_le_bytes()));
        let (output, reached) = (run.tail().into(), Some(reached));
        let CommandRun { status, elapsed, mut accesses, .. } = run;
        // The first process is the shell.
        accesses.variables.clear();
        Ok(Outcome { status, steps: 0, elapsed, output, reached, trace, accesses })
    }
}
