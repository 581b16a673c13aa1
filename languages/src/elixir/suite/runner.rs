//! Choosing the VM that a test runs in.

use mutare_schema::Ordinal;

use super::bay::Bay;
use super::vm::Ran;
use super::{MixSuite, PATIENCE, lock};
use crate::{Allowance, Isolation, LanguageError, Outcome, Runner, Status, Switch};

pub(super) struct MixRunner<'a> {
    pub(super) suite: &'a MixSuite,
    /// Handed back to the suite in the end.
    pub(super) bay: Option<Bay>,
}

impl Runner for MixRunner<'_> {
    fn run(
        &mut self,
        test: &str,
        switch: Switch,
        allowance: Allowance,
    ) -> Result<Outcome, LanguageError> {
        let (suite, bay) = (self.suite, self.bay.as_mut().expect("only a drop takes it"));
        if !lock(&suite.reach).knows(test) {
            return Err(LanguageError::UnknownTest(test.to_owned()));
        }
        let (ran, reached) = match switch {
            Switch::On(mutant) => {
                let ran = with_mutant(suite, bay, test, mutant, allowance)?;
                let fired = ran.has_fired.then_some(mutant).into_iter().collect();
                (ran, Some(fired))
            }
            Switch::Off => (without_mutant(suite, bay, test, allowance)?, None),
            Switch::Probe => {
                let ran = unmutated(suite, bay, test, switch, allowance)?;
                let is_whole = ran.status == Status::Passed;
                let reached = is_whole.then(|| lock(&suite.reach).learn(test, &ran.hits)).flatten();
                (ran, reached)
            }
        };
        let Ran { status, steps, elapsed, output, .. } = ran;
        Ok(Outcome { status, steps, elapsed, output, reached })
    }
}

fn with_mutant(
    suite: &MixSuite,
    bay: &mut Bay,
    test: &str,
    mutant: Ordinal,
    allowance: Allowance,
) -> Result<Ran, LanguageError> {
    let switch = Switch::On(mutant);
    let is_isolated = suite.mix.workshop.isolation == Isolation::EveryMutant;
    if !is_isolated && !lock(&suite.reach).is_reached_at_start(mutant) {
        return unmutated(suite, bay, test, switch, allowance);
    }
    if (bay.vm.is_none() || bay.born != switch)
        && let Err(failed) = bay.start(suite, switch)?
    {
        return Ok(failed);
    }
    if bay.has_the_tests_of(suite) {
        return bay.run(suite, test, switch, allowance);
    }
    // The mutant has changed which tests there are, so no budget of one test applies.
    let whole = Allowance { steps: u64::MAX, time: PATIENCE, ..allowance };
    bay.run(suite, "*", switch, whole)
}

/// Runs in a VM that started with no mutant on.
fn unmutated(
    suite: &MixSuite,
    bay: &mut Bay,
    test: &str,
    switch: Switch,
    allowance: Allowance,
) -> Result<Ran, LanguageError> {
    bay.warm_up(suite)?;
    bay.run(suite, test, switch, allowance)
}

/// A pass in any VM shows that the test can pass. A failure counts only in a new one.
fn without_mutant(
    suite: &MixSuite,
    bay: &mut Bay,
    test: &str,
    allowance: Allowance,
) -> Result<Ran, LanguageError> {
    if matches!(bay.born, Switch::On(_)) && bay.has_the_tests_of(suite) {
        let ran = bay.run(suite, test, Switch::Off, allowance)?;
        if ran.status == Status::Passed {
            return Ok(ran);
        }
    }
    let ran = unmutated(suite, bay, test, Switch::Off, allowance)?;
    if ran.status == Status::Passed {
        return Ok(ran);
    }
    bay.leaky.insert(test.to_owned());
    bay.start_unmutated(suite, Switch::Off)?;
    bay.run(suite, test, Switch::Off, allowance)
}

impl Drop for MixRunner<'_> {
    fn drop(&mut self) {
        lock(&self.suite.bays).extend(self.bay.take().map(|bay| (bay.job, bay)));
    }
}
