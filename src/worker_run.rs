//! A worker's work in this process, and what the user is told of it.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutare_checkout::{Checkout, CheckoutError};
use mutare_reducer::{count, list_line};
use mutare_runner::Progress;
use mutare_sandbox::DEFAULT_OUT;
use mutare_schema::{Exit, Manifest, Mutant, Ordinal, Plan, Totals};
use mutare_store::Store;
use mutare_worker::{Assignment, BundleSource, Left, TestSource, WorkError, WorkSummary, Worker};

use crate::error::CliError;
use crate::options::Machine;
use crate::write_results::warn_of_flaky;

const SHOWN_DOUBTS: usize = 10;
const SHOWN_LEFT: usize = 50;

pub(crate) struct WorkerRun<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) plan: &'a Plan,
    pub(crate) store: &'a Store,
    pub(crate) machine: &'a Machine,
    pub(crate) progress: &'a dyn Progress,
}

impl WorkerRun<'_> {
    pub(crate) fn work(
        &self,
        assignment: Assignment,
        source: TestSource,
    ) -> Result<WorkSummary, CliError> {
        let outbox = match source.checkout().filter(|_| self.machine.keeps_its_sandbox()) {
            Some(checkout) => checkout.sandbox.state_dir("outbox").map_err(CheckoutError::from)?,
            None => usual_outbox(),
        };
        self.as_a_worker(&outbox, |worker| worker.work(assignment, source))
    }

    /// Builds only for what the bundle cannot do, and only if the machine has a compiler that matches.
    pub(crate) fn work_with_a_bundle(
        &self,
        assignment: Assignment,
        source: BundleSource,
        check_out: impl Fn() -> Result<Checkout, CliError>,
    ) -> Result<WorkSummary, CliError> {
        let mut may_build = source.bundles.compiler.is_some_and(|it| which::which(it).is_ok());
        let check_out = || match check_out() {
            Err(error) if !error.is_an_interruption() => {
                tracing::warn!("this worker cannot build: {error}");
                Ok(None)
            }
            checkout => checkout.map(Some),
        };
        if may_build
            && let Some(reserved) =
                self.as_a_worker(&usual_outbox(), |it| it.reserve_edits(assignment))?
        {
            match check_out()? {
                Some(checkout) => {
                    return self.work(reserved, TestSource::Checkout(&checkout, None));
                }
                None => may_build = false,
            }
        }
        let supervisor = source.supervisor.clone();
        let bundled = self.work(assignment, TestSource::Bundle(source))?;
        if !may_build || bundled.left.is_empty() || supervisor.is_interrupted() {
            return Ok(bundled);
        }
        tracing::info!("the bundle is not enough for {}", count(bundled.left.len(), "mutant"));
        let Some(checkout) = check_out()? else { return Ok(bundled) };
        Ok(bundled.followed_by(self.work(assignment, TestSource::Checkout(&checkout, None))?))
    }

    fn as_a_worker<T>(
        &self,
        folder: &Utf8Path,
        act: impl FnOnce(Worker) -> Result<T, WorkError>,
    ) -> Result<T, CliError> {
        let Self { manifest, plan, store, machine, progress } = *self;
        let outbox = Store::open(folder.join(plan.run.short()).as_str())?;
        let result =
            act(Worker { manifest, plan, store, outbox: &outbox, jobs: machine.jobs(), progress });
        if result.is_err() && folder.is_dir() {
            // In the project, kept verdicts would change the artifact, and so never be published.
            let _ = std::fs::write(folder.join(".gitignore"), "*\n");
        }
        Ok(result?)
    }

    /// For a job that is one of several. Says what was done, and fails if a mutant is left.
    pub(crate) fn conclude(&self, worked: Result<WorkSummary, CliError>) -> Result<Exit, CliError> {
        let (run, store) = (self.plan.run.short(), self.store);
        if worked.as_ref().is_err_and(CliError::is_an_interruption) {
            tracing::info!("{store} has this job's verdicts, and the same command goes on");
        }
        let WorkSummary { totals, doubts, left, flaky } = worked?;
        warn_of_flaky(&flaky);
        let Totals { killed, survived, .. } = totals;
        match totals.sum() {
            0 if left.is_empty() => {
                tracing::info!("nothing was left to do for run {run} in {store}")
            }
            made => tracing::info!(
                "made {} of run {run} in {store}: {killed} killed, {survived} survived",
                count(made as usize, "attempt")
            ),
        }
        if !doubts.is_empty() {
            self.warn_of(&doubts);
            let doubts = count(doubts.len(), "unmeasured mutant");
            tracing::error!(
                "this job leaves {doubts}; running this command again retries what is left"
            );
        }
        self.name_what_is_left(&left)?;
        Ok(if doubts.is_empty() && left.is_empty() { Exit::Success } else { Exit::Incomplete })
    }

    fn name_what_is_left(&self, left: &BTreeMap<Ordinal, Left>) -> Result<(), WorkError> {
        if left.is_empty() {
            return Ok(());
        }
        let lines = left
            .keys()
            .take(SHOWN_LEFT)
            .map(|&it| format!("\n  {}", list_line(&self.manifest.map[it])));
        let more =
            left.len().checked_sub(SHOWN_LEFT + 1).map(|it| format!("\n  and {} more", it + 1));
        let (mutants, lines) = (count(left.len(), "mutant"), String::from_iter(lines.chain(more)));
        tracing::error!(
            "this job leaves {mutants} for `mutare work` on a machine that has the compiler:{lines}"
        );
        let differing = left.values().filter_map(|it| {
            if let Left::TestDiffers(how) = it { Some(how.clone()) } else { None }
        });
        match Vec::from_iter(BTreeSet::from_iter(differing).into_iter().take(SHOWN_DOUBTS)) {
            differing if differing.is_empty() => Ok(()),
            differing => Err(WorkError::Mismatch(differing)),
        }
    }

    pub(crate) fn warn_of(&self, doubts: &BTreeMap<Ordinal, String>) {
        for (&ordinal, why) in doubts.iter().take(SHOWN_DOUBTS) {
            let Mutant { file, line, column, .. } = &self.manifest.map[ordinal];
            tracing::warn!("{file}:{line}:{column} is unmeasured: {why}");
        }
    }
}

/// For a worker whose sandbox is not kept.
fn usual_outbox() -> Utf8PathBuf {
    Utf8Path::new(DEFAULT_OUT).join("outbox")
}
