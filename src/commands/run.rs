//! `mutare run`: plan, work and reduce in one process.

use camino::Utf8Path;
use mutare_checkout::Checkout;
use mutare_coordinator::Planned;
use mutare_language::{Shortcut, Workers};
use mutare_reducer::{Options, Reducer, Reduction, count, merge_notes};
use mutare_schema::{Demands, Document, Exit, Plan, Shard};
use mutare_store::Store;
use mutare_worker::{Assignment, TestSource, WorkSummary};

use crate::console::Console;
use crate::earlier_reports;
use crate::error::{CliError, clean_up_unless_usage_error};
use crate::options::{Machine, Out, Subject, TimeLimit};
use crate::out_folder::OutFolder;
use crate::output;
use crate::project::{Project, folder_of};
use crate::retry::{self, Survivors};
use crate::reuse::ReuseFrom;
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
    /// After the shard, take on what the other jobs have left unfinished in the store that they share
    #[arg(long, requires_all = ["shard", "store"])]
    take_on: bool,
    /// Measure again only the mutants that survived or had no coverage in the report in OUT
    #[arg(long, conflicts_with = "mutant")]
    only_survivors: bool,
    #[command(flatten)]
    reuse_from: ReuseFrom,
    #[command(flatten)]
    time_limit: TimeLimit,
}

struct Prepared {
    project: Project,
    checkout: Checkout,
    store: Store,
    /// `None` if the command was interrupted first.
    planned: Option<Planned>,
    /// The sandbox's own, if that is not `store`.
    kept: Option<Store>,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Result<Exit, CliError> {
    arguments.time_limit.start()?;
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
        None => earlier_reports::make_way(out, subject, survivors.is_some()),
    };
    let Prepared { project, checkout, store, planned, kept } =
        clean_up_unless_usage_error(prepare(machine, arguments, survivors, console), make_way)?;

    let write_report = || {
        console.clear();
        let Reduction { report, flaky, plan, .. } = reduce(&store, &checkout)?;
        let run = checkout.identities.run;
        let notes = merge_notes(run, store.notes(run)?);
        let source = Some(checkout.context.mirror.root());
        let exit = deliver(&report, plan.as_ref(), out, views, source, Demands::default())?;
        out.write_context(&notes, project.detected.root(), subject.config.as_deref())?;
        output::print(|stdout| survivors.map_or(Ok(()), |it| it.write_progress(&report, stdout)))?;
        warn_of_flaky(&flaky);
        Ok::<_, CliError>((report, exit))
    };
    let Some(planned) = planned else {
        if shard.is_none() {
            write_report()?;
        }
        tracing::error!(
            "stopped before the first mutant, so the same command builds and probes again"
        );
        return Ok(Exit::Incomplete);
    };

    if shard.is_none() || arguments.store.is_none() {
        out.note_the_store(folder_of(&store), checkout.identities.run)?;
    }
    project.publish(&checkout, &planned, &store)?;
    let Planned { plan, pool: built, record, .. } = planned;
    let (manifest, source) =
        (&checkout.manifest, TestSource::Checkout(&checkout, built.map(Box::new)));
    let job = WorkerRun { manifest, plan: &plan, store: &store, machine, progress: console };
    if let Some(shard) = shard {
        let assignment =
            if arguments.take_on { Assignment::SharedMatrix } else { Assignment::Matrix };
        return job.conclude(job.work(assignment(*shard), source));
    }
    let worked = unless_interrupted(job.work(Assignment::Matrix(Shard::WHOLE), source))?;
    let (report, exit) = write_report()?;
    // The sandbox takes the variables of its runs to be its own, which another worker's need not be.
    let is_own = record.is_some()
        && worked.as_ref().is_some_and(|it| it.totals.sum() == report.totals.sum());
    if let Some(kept) = kept.filter(|_| is_own && machine.keeps_its_sandbox())
        && let Err(error) = store.copy_run(plan.run, &kept)
    {
        tracing::warn!("{error}; the next run in this sandbox will reuse less");
    }
    let Some(WorkSummary { totals: made, doubts, .. }) = worked else {
        let may_reuse = checkout.context.shortcuts.has(Shortcut::Reuse);
        let is_kept = arguments.store.is_some() || machine.keeps_its_sandbox() && may_reuse;
        tracing::error!(
            "stopped early, with {} unmeasured; {}",
            count(report.totals.unmeasured as usize, "mutant"),
            if is_kept { "the same command goes on" } else { "only a run with --store can go on" }
        );
        return Ok(exit);
    };
    if let Some(reused @ 1..) = report.totals.sum().checked_sub(made.sum()) {
        tracing::info!(
            "took {} from an earlier run of the same files; `--without reuse` and no --store measures again",
            count(reused as usize, "verdict")
        );
    }
    job.warn_of(&doubts);
    if !report.complete {
        tracing::error!(
            "the report is incomplete; running this command again retries what is unmeasured"
        );
    }
    Ok(exit)
}

fn unless_interrupted<T>(result: Result<T, CliError>) -> Result<Option<T>, CliError> {
    match result {
        Err(error) if error.is_an_interruption() => Ok(None),
        result => result.map(Some),
    }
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
    let reuse_from = arguments.reuse_from.open()?;
    let own: Vec<&Utf8Path> = named
        .iter()
        .chain(&reuse_from)
        .filter_map(folder_of)
        .chain([out.folder.as_path()])
        .collect();
    let mut project = Project::read(subject, &own)?;
    if let Some(survivors) = survivors {
        retry::narrow(&mut project.policy, survivors.ids.clone(), subject);
    }
    let checkout = project.check_out(&machine.host(shard.map_or(Workers::One, Workers::Shard))?)?;
    if let Some(survivors) = survivors {
        survivors.warn_of_changes(&checkout.manifest);
    }
    if shard.is_some() {
        warn_of_a_loose_lock(&checkout);
    }
    let (run, kept) = (checkout.identities.run, SandboxStore::open(&checkout, &project.detected)?);
    let plans = match &named {
        Some(store) => store.plans(run)?,
        None if kept.can_resume(&checkout) => kept.store.plans(run)?,
        None => Vec::new(),
    };
    let planned = match Plan::to_follow(plans) {
        Some(plan) => Some(Planned::of(plan)),
        None => {
            let mut earlier = Project::earlier_runs(&checkout, &kept, reuse_from.as_ref())?;
            // A mutant is named to see it run.
            earlier.retain(|_| subject.mutant.is_empty());
            let planned = unless_interrupted(project.plan(&checkout, &earlier, machine, console));
            // If the store has this run already, its partials may no longer hold.
            named.is_none().then(|| kept.store.remove_run(run)).transpose()?;
            planned?
        }
    };
    let (store, kept) = match named {
        Some(store) => (store, Some(kept.store)),
        None => (kept.store, None),
    };
    Ok(Prepared { project, checkout, store, planned, kept })
}

fn reduce(store: &Store, checkout: &Checkout) -> Result<Reduction, CliError> {
    let prefix = checkout.identities.run.to_string();
    let mut reducer = Reducer::new(Options { run: Some(prefix.clone()), deny_duplicates: false });
    // The store has nothing of a run that was stopped before its plan.
    reducer.add("the manifest", &checkout.manifest.encode());
    store.read_for_reducing(Some(&prefix), |name, bytes| reducer.add(name, bytes))?;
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
