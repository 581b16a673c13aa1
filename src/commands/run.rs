//! `mutare run`: plan, work and reduce in one process.

use camino::Utf8Path;
use mutare_checkout::Checkout;
use mutare_reducer::{Options, Reducer, Reduction, count, merge_notes};
use mutare_runner::JobPool;
use mutare_schema::{Demands, Exit, Plan, RunId, Shard};
use mutare_store::Store;
use mutare_worker::{Assignment, WorkSummary};

use crate::console::Console;
use crate::error::{CliError, clean_up_unless_usage_error};
use crate::options::{Machine, Out, Subject};
use crate::out_folder::{OutFolder, create_ignored};
use crate::project::{Project, folder_of};
use crate::retry::{self, Survivors};
use crate::sandbox_store::SandboxStore;
use crate::shard_choice;
use crate::views::Views;
use crate::worker_run::WorkerRun;
use crate::write_results::{deliver, warn_of_flaky};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    views: Views,
    /// A folder, or a file://, s3://, gs:// or az:// URL [default: in the sandbox; with --shard, OUT/store]
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    /// Measure only this shard, counting from 1, and publish it; `auto` asks the CI system
    #[arg(long, value_name = "K/N", value_parser = shard_choice::parse, conflicts_with = "format")]
    shard: Option<Shard>,
    /// Measure again only the mutants that survived or had no coverage in the report in OUT
    #[arg(long, conflicts_with = "mutant")]
    only_survivors: bool,
}

struct Prepared {
    project: Project,
    checkout: Checkout,
    store: Store,
    plan: Plan,
    built: Option<JobPool>,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Result<Exit, CliError> {
    let out = OutFolder::at(&arguments.out.folder)?;
    let survivors = arguments.only_survivors.then(|| Survivors::read(&out)).transpose()?;
    let survivors = survivors.as_ref();
    arguments.machine.measure(|machine| run_on(machine, arguments, &out, survivors, console))
}

fn run_on(
    machine: &Machine,
    arguments: &Arguments,
    out: &OutFolder,
    survivors: Option<&Survivors>,
    console: &Console,
) -> Result<Exit, CliError> {
    let Arguments { subject, views, shard, .. } = arguments;
    let make_way = || match shard {
        Some(_) => Ok(()),
        None if survivors.is_some() || !subject.mutant.is_empty() => retry::make_way(out),
        None => out.remove_both_reports(),
    };
    let Prepared { project, checkout, store, plan, built } =
        clean_up_unless_usage_error(prepare(machine, arguments, survivors, console), make_way)?;

    if shard.is_some() && arguments.store.is_none() {
        create_ignored(out.path())?;
    }
    project.publish(&checkout, &plan, &store)?;
    let job =
        WorkerRun { checkout: &checkout, plan: &plan, store: &store, machine, progress: console };
    if let Some(shard) = shard {
        return job.work_a_share(Assignment::Matrix(*shard), built);
    }
    let WorkSummary { totals: made, doubts, .. } =
        job.work(Assignment::Matrix(Shard::WHOLE), built)?;
    console.clear();

    let Reduction { report, flaky, .. } = reduce(&store, plan.run)?;
    let notes = merge_notes(plan.run, store.notes(plan.run)?);
    let exit =
        deliver(&report, out, views, Some(checkout.context.mirror.root()), Demands::default())?;
    out.write_context(&notes, project.detected.root(), subject.config.as_deref())?;
    if let Some(reused @ 1..) = report.totals.sum().checked_sub(made.sum()) {
        tracing::info!(
            "took {} from an earlier run of the same files; --fresh with no --store measures again",
            count(reused as usize, "verdict")
        );
    }
    warn_of_flaky(&flaky);
    job.warn_of(&doubts);
    if !report.complete {
        tracing::error!(
            "the report is incomplete; running this command again retries what is unmeasured"
        );
    }
    Ok(exit)
}

fn prepare(
    machine: &Machine,
    arguments: &Arguments,
    survivors: Option<&Survivors>,
    console: &Console,
) -> Result<Prepared, CliError> {
    let Arguments { subject, out, shard, store, .. } = arguments;
    let location = store.clone().or_else(|| shard.map(|_| out.folder.join("store").into_string()));
    let named = location.as_deref().map(Store::open).transpose()?;
    let own: Vec<&Utf8Path> =
        named.iter().filter_map(folder_of).chain([out.folder.as_path()]).collect();
    let mut project = Project::read(subject, &own)?;
    if let Some(survivors) = survivors {
        retry::narrow(&mut project.policy, survivors.ids.clone(), subject);
    }
    let checkout = project.check_out(machine)?;
    if let Some(survivors) = survivors {
        survivors.warn_of_changes(&checkout.manifest);
    }
    if shard.is_some() {
        warn_of_a_loose_lock(&checkout);
    }
    let (store, kept) = match named {
        Some(store) => (store, None),
        None => {
            let kept = SandboxStore::of(&checkout, &project.detected)?;
            (kept.open(checkout.identities.run)?, Some(kept))
        }
    };
    let (plan, built) = match Plan::to_follow(store.plans(checkout.identities.run)?) {
        Some(plan) => (plan, None),
        None => {
            let planned = project.plan(&checkout, machine, console)?;
            kept.map_or(Ok(()), |kept| kept.note(&planned.outside_inputs))?;
            (planned.plan, planned.pool)
        }
    };
    Ok(Prepared { project, checkout, store, plan, built })
}

fn reduce(store: &Store, run: RunId) -> Result<Reduction, CliError> {
    let prefix = run.to_string();
    let mut reducer = Reducer::new(Options { run: Some(prefix.clone()), deny_duplicates: false });
    store.read_evidence(Some(&prefix), |name, bytes| reducer.add(name, bytes))?;
    Ok(reducer.finish()?)
}

fn warn_of_a_loose_lock(checkout: &Checkout) {
    let artifact = &checkout.manifest.artifact;
    if let Some(lock) = artifact.lock.as_ref().filter(|lock| artifact.file(&lock.path).is_none()) {
        tracing::warn!(
            "the project has no {} of its own, so shards that resolve different dependencies will \
             not merge; commit one, or use `mutare plan` and `mutare work`",
            lock.path
        );
    }
}
