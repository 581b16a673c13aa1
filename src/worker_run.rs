//! A worker's work in this process, and what the user is told of it.

use std::collections::BTreeMap;

use camino::Utf8Path;
use mutare_checkout::{Checkout, CheckoutError};
use mutare_reducer::count;
use mutare_runner::{JobPool, Progress};
use mutare_sandbox::DEFAULT_OUT;
use mutare_schema::{Exit, Mutant, Ordinal, Plan, Totals};
use mutare_store::Store;
use mutare_worker::{Assignment, WorkSummary, Worker};

use crate::error::CliError;
use crate::options::Machine;
use crate::write_results::warn_of_flaky;

const SHOWN_DOUBTS: usize = 10;

pub(crate) struct WorkerRun<'a> {
    pub(crate) checkout: &'a Checkout,
    pub(crate) plan: &'a Plan,
    pub(crate) store: &'a Store,
    pub(crate) machine: &'a Machine,
    pub(crate) progress: &'a dyn Progress,
}

impl WorkerRun<'_> {
    pub(crate) fn work(
        &self,
        assignment: Assignment,
        built: Option<JobPool>,
    ) -> Result<WorkSummary, CliError> {
        let Self { checkout, plan, store, machine, progress } = *self;
        let folder = match machine.keeps_its_sandbox() {
            true => checkout.sandbox.state_dir("outbox").map_err(CheckoutError::from)?,
            false => Utf8Path::new(DEFAULT_OUT).join("outbox"),
        };
        let outbox = Store::open(folder.join(plan.run.short()).as_str())?;
        let worker =
            Worker { checkout, plan, store, outbox: &outbox, jobs: machine.jobs(), progress };
        let summary = worker.work(assignment, built);
        if summary.is_err() && folder.is_dir() {
            // In the project, kept verdicts would change the artifact, and so never be published.
            let _ = std::fs::write(folder.join(".gitignore"), "*\n");
        }
        Ok(summary?)
    }

    /// For a job that is one of several. Says what was done, and fails if a mutant is unmeasured.
    pub(crate) fn work_a_share(
        &self,
        assignment: Assignment,
        built: Option<JobPool>,
    ) -> Result<Exit, CliError> {
        let worked = self.work(assignment, built).inspect_err(|error| {
            if error.is_an_interruption() {
                tracing::info!("{} has this job's verdicts; the same command goes on", self.store);
            }
        });
        let WorkSummary { totals, doubts, flaky } = worked?;
        warn_of_flaky(&flaky);
        let Totals { killed, survived, .. } = totals;
        let (run, store) = (self.plan.run.short(), self.store);
        match totals.sum() {
            0 => tracing::info!("nothing was left to do for run {run} in {store}"),
            made => tracing::info!(
                "made {} of run {run} in {store}: {killed} killed, {survived} survived",
                count(made as usize, "attempt")
            ),
        }
        if doubts.is_empty() {
            return Ok(Exit::Success);
        }
        self.warn_of(&doubts);
        let left = count(doubts.len(), "unmeasured mutant");
        tracing::error!("this job leaves {left}; running this command again retries what is left");
        Ok(Exit::Incomplete)
    }

    pub(crate) fn warn_of(&self, doubts: &BTreeMap<Ordinal, String>) {
        for (&ordinal, why) in doubts.iter().take(SHOWN_DOUBTS) {
            let Mutant { file, line, column, .. } = &self.checkout.manifest.map[ordinal];
            tracing::warn!("{file}:{line}:{column} is unmeasured: {why}");
        }
    }
}
