//! One more run of a test, which shows the tables that it does not read.

use mutare_language::{LanguageError, Status, Switch, conditions};

use super::{Probed, Prober};

impl Prober<'_> {
    /// Being watched may change what a test does, so the run counts only if it repeats the others.
    pub(super) fn find_unread_tables(&self, probed: &mut [Probed]) -> Result<(), LanguageError> {
        let holding = |&at: &usize| probed[at].trace.holds_tables && !probed[at].test.varies;
        let holding = Vec::from_iter((0..probed.len()).filter(holding));
        self.progress.add_steps(holding.len());
        let found = self.pool.map(&holding, |runner, &at| {
            let test = &probed[at].test;
            let allowance = self.allowance(test, conditions(&test.name, test.fixed));
            let (outcome, _) = self.pool.run(
                runner,
                &test.name,
                Switch::WatchTables,
                allowance,
                test.concurrency,
            )?;
            self.progress.step();
            let is_the_same = outcome.status == Status::Passed
                && test.trace.is_some()
                && outcome.trace.digest == test.trace;
            Ok::<_, LanguageError>(is_the_same.then_some(outcome.trace.alike))
        })?;
        for (at, alike) in holding.into_iter().zip(found) {
            if let Some(alike) = alike {
                probed[at].trace.alike = alike;
            }
        }
        Ok(())
    }
}
