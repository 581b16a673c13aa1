//! `mutare work`.

use std::time::{Duration, Instant};

use mutare_coordinator::{Located, PlanError, Progress};
use mutare_sandbox::Snapshot;
use mutare_schema::{BuildOptions, Exit, Manifest, Plan};
use mutare_store::Store;
use mutare_worker::{Assignment, check_out_matching};

use crate::arguments::Work;
use crate::console::Console;
use crate::error::CliError;
use crate::project::{Job, finest};
use crate::signals;

const POLL: Duration = Duration::from_secs(2);

pub(super) fn work(arguments: &Work, console: &Console) -> Result<Exit, CliError> {
    let (store, supervisor) = (Store::open(&arguments.store)?, signals::supervisor()?);
    let located = Located::find(&arguments.dir, &BuildOptions::new(), &supervisor)?;
    let deadline = Instant::now() + Duration::from_secs(arguments.wait.into());
    if arguments.wait > 0 {
        console.phase("Waiting for a plan", None);
    }
    let (manifest, plan) = loop {
        match choose_run(arguments, &store, &located)? {
            Ok(chosen) => break chosen,
            Err(none) if Instant::now() >= deadline || supervisor.is_interrupted() => {
                return Err(none);
            }
            Err(_) => std::thread::sleep(POLL),
        }
    };

    let machine = &arguments.machine;
    let checkout =
        check_out_matching(&manifest, &arguments.dir, &machine.placement(), &supervisor)?;
    let job = Job { checkout: &checkout, plan: &plan, store: &store, machine, progress: console };
    job.work_a_share(arguments.shard.map_or(Assignment::Claimed, Assignment::Matrix), None)
}

/// The one planned run whose files the checkout has. The inner error is one that waiting may mend.
fn choose_run(
    arguments: &Work,
    store: &Store,
    located: &Located,
) -> Result<Result<(Manifest, Plan), CliError>, CliError> {
    let (mut matching, mut mismatches) = (Vec::new(), Vec::new());
    for run in store.runs()?.into_iter().filter(|run| arguments.run.allows(*run)) {
        let manifest = store.manifest(run)?;
        match Snapshot::expect(located.root(), &manifest.artifact.files) {
            Ok(_) => matching.extend(finest(store.plans(run)?).map(|plan| (manifest, plan))),
            Err(mismatch) => mismatches.push(mismatch),
        }
    }
    if matching.len() > 1 {
        let runs: Vec<_> = matching.iter().map(|(_, plan)| plan.run.short()).collect();
        let runs = runs.join(", ");
        return Err(CliError::Usage(format!(
            "several runs in {store} match this checkout; pick one with --run: {runs}"
        )));
    }
    // Of many runs, the one with the least to complain of is most likely the one that was meant.
    let nearest = mismatches.into_iter().min_by_key(|mismatch| mismatch.to_string().len());
    Ok(matching.pop().ok_or_else(|| match (nearest, &arguments.run.prefix) {
        (Some(mismatch), _) => PlanError::from(mismatch).into(),
        (None, Some(prefix)) => CliError::Usage(format!("{store} holds no plan for run {prefix}")),
        (None, None) => CliError::Usage(format!(
            "{store} holds no plan; make one with `mutare plan`, or give --wait"
        )),
    }))
}
