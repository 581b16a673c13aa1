//! One job's way of running the suite's one test.

use super::PlainSuite;
use crate::plain::trial::Trial;
use crate::{Allowance, LanguageError, Outcome, Runner, Switch};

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
        let setting = suite.setting(allowance);
        let trial = suite.at_desk(job, |desk| match switch {
            Switch::On(mutant) => suite.try_mutant(mutant, desk, &setting),
            Switch::Probe | Switch::Off => desk.run_unmutated(setting.commands, setting.limits),
        })?;
        let reached = match switch {
            Switch::Probe => suite.mutants.keys().copied().collect(),
            Switch::Off => Vec::new(),
            Switch::On(mutant) => vec![mutant],
        };
        let (Trial { status, elapsed, .. }, output) = (&trial, trial.tail().into());
        Ok(Outcome { status: *status, steps: 0, elapsed: *elapsed, output, reached: Some(reached) })
    }
}
