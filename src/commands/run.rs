//! `mutare run`: plan, work and reduce in one process.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use mutare_coordinator::Checkout;
use mutare_reducer::{Options, Reducer};
use mutare_schema::{AttemptId, Exit, Note, Notes, Report, RunId, Shard, Verdict};
use mutare_store::Store;
use mutare_worker::Assignment;

use super::reduce::deliver;
use crate::arguments::Run;
use crate::console::Console;
use crate::error::CliError;
use crate::output::{OutFolder, create_ignored};
use crate::project::{Job, Project, finest, folder_of, state_store};
use crate::retry::Retry;

const SHOWN_DOUBTS: usize = 10;

pub(super) fn run(arguments: &Run, console: &Console) -> Result<Exit, CliError> {
    let Run { subject, machine, out, shard, .. } = arguments;
    let location =
        arguments.store.clone().or_else(|| shard.map(|_| out.folder.join("store").into_string()));
    let named = location.as_deref().map(Store::open).transpose()?;
    let own: Vec<&Utf8Path> =
        named.iter().filter_map(folder_of).chain([out.folder.as_path()]).collect();
    let out = OutFolder(&out.folder);
    let retry = Retry::begin(arguments, &out)?;
    let mut project = Project::read(subject, &own)?;
    retry.narrow(&mut project.policy);
    let checkout = project.check_out(machine)?;
    retry.make_way(&checkout.manifest)?;
    let run = checkout.identities.run;
    let store = match named {
        Some(store) => store,
        None => own_store(&checkout)?,
    };
    if shard.is_some() {
        warn_of_a_loose_lock(&checkout);
    }

    let (plan, built) = match finest(store.plans(run)?) {
        Some(plan) => (plan, None),
        None => project.plan(&checkout, machine, console)?,
    };
    if shard.is_some() && arguments.store.is_none() {
        create_ignored(out.0)?;
    }
    project.publish(&checkout, &plan, &store)?;
    let job = Job { checkout: &checkout, plan: &plan, store: &store, machine, progress: console };
    if let Some(shard) = shard {
        return job.work_a_share(Assignment::Matrix(*shard), built);
    }
    let made = job.work(Assignment::Matrix(Shard::WHOLE), built)?.totals.sum();
    console.clear();

    let prefix = run.to_string();
    let mut reducer = Reducer::new(Options { run: Some(prefix.clone()), deny_duplicates: false });
    store.read_evidence(Some(&prefix), |name, bytes| reducer.add(name, bytes))?;
    let report = reducer.finish()?.report;
    let notes = gather_notes(&store, run)?;
    let exit =
        deliver(&report, &out, &arguments.views, Some(checkout.workshop.mirror.root()), None)?;
    out.write_context(&notes, project.located.root(), subject.config.as_deref())?;
    if let Some(reused @ 1..) = report.totals.sum().checked_sub(made) {
        tracing::info!(
            "{reused} verdicts are from an earlier run of the same files; --fresh with no --store measures again"
        );
    }
    warn_of_doubts(&report, &notes);
    Ok(exit)
}

/// The sandbox's store holds the last run only.
fn own_store(checkout: &Checkout) -> Result<Store, CliError> {
    let store = state_store(checkout, "store")?;
    store.keep_only(&[checkout.identities.run])?;
    Ok(store)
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

/// One note an attempt. Of a retried one, the note that has no doubt is kept.
pub(super) fn gather_notes(store: &Store, run: RunId) -> Result<Notes, CliError> {
    let (mut hosts, mut attempts) = (BTreeSet::new(), BTreeMap::<AttemptId, Note>::new());
    for notes in store.notes(run)? {
        hosts.insert(notes.host);
        for note in notes.attempts {
            if attempts.get(&note.attempt).is_none_or(|known| known.doubt.is_some()) {
                attempts.insert(note.attempt, note);
            }
        }
    }
    Ok(Notes {
        run,
        host: Vec::from_iter(hosts).join(", "),
        attempts: attempts.into_values().collect(),
    })
}

fn warn_of_doubts(report: &Report, notes: &Notes) {
    for test in notes.attempts.iter().flat_map(|note| &note.flaky).collect::<BTreeSet<_>>() {
        tracing::warn!("`{test}` is flaky, or cannot run beside other tests");
    }
    let unmeasured = report.mutants().filter(|(_, verdict)| *verdict == Verdict::Unmeasured);
    for (mutant, _) in unmeasured.take(SHOWN_DOUBTS) {
        let attempt = AttemptId::new(notes.run, mutant.id);
        let note = notes.attempts.iter().find(|note| note.attempt == attempt);
        let why = note.and_then(|note| note.doubt.as_deref()).unwrap_or("it was not attempted");
        tracing::warn!("{}:{}:{} is unmeasured: {why}", mutant.file, mutant.line, mutant.column);
    }
    if !report.complete {
        tracing::error!(
            "the report is incomplete; running this command again retries what is unmeasured"
        );
    }
}
