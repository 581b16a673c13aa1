//! `mutare prune`.

use std::time::Duration;

use mutare_coordinator::LATEST_RUNS;
use mutare_reducer::count;
use mutare_schema::Exit;
use mutare_store::Store;

use crate::error::CliError;
use crate::options::duration;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder, or a file://, s3://, gs:// or az:// URL
    #[arg(long, value_name = "URL")]
    store: String,
    /// Remove a run only if nothing was added to it for this long, which spares those in progress
    #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = duration)]
    older_than: Duration,
    /// Keep this many of the latest runs, however old
    #[arg(long, value_name = "N", default_value_t = LATEST_RUNS)]
    keep: usize,
}

pub(super) fn prune(Arguments { store, older_than, keep }: &Arguments) -> Result<Exit, CliError> {
    let store = Store::open(store)?;
    let runs = store.runs_by_age()?;
    let old =
        runs.iter().skip(*keep).filter(|(_, time)| time.elapsed().is_ok_and(|it| it > *older_than));
    let old = Vec::from_iter(old.map(|(run, _)| *run));
    old.iter().try_for_each(|run| store.remove_run(*run))?;
    store.remove_unused_blobs(*older_than)?;
    tracing::info!("removed {} of the {} in {store}", old.len(), count(runs.len(), "run"));
    Ok(Exit::Success)
}
