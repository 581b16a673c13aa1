//! `mutare-reduce`.

use camino::Utf8Path;
use mutare_coordinator::PlanError;
use mutare_reducer::{Options, Reducer, judge, write_terminal};
use mutare_sandbox::Snapshot;
use mutare_schema::{Exit, Policy, Ratio, Report, Split};
use mutare_store::Store;

use crate::arguments::Reduce;
use crate::error::CliError;
use crate::output::{self, OutFolder};
use crate::views::Views;

const SHOWN_DUPLICATES: usize = 10;

pub(super) fn reduce(arguments: &Reduce) -> Result<Exit, CliError> {
    let (out, run) = (OutFolder(&arguments.out.folder), &arguments.run.prefix);
    crate::retry::remove_reports(&out)?;
    if let Some(source) = arguments.source.as_ref().filter(|source| !source.is_dir()) {
        return Err(CliError::Usage(format!("the source {source} is not a folder")));
    }
    let mut reducer =
        Reducer::new(Options { run: run.clone(), deny_duplicates: arguments.deny_duplicates });
    for input in &arguments.inputs {
        mutare_store::read_input(input, run.as_deref(), |name, bytes| reducer.add(name, bytes))?;
    }
    let reduction = reducer.finish()?;
    for duplicate in reduction.duplicates.iter().take(SHOWN_DUPLICATES) {
        tracing::info!("counted once: {duplicate}");
    }
    if let Some(more @ 1..) = reduction.duplicates.len().checked_sub(SHOWN_DUPLICATES) {
        tracing::info!("counted once: {more} more duplicates");
    }

    let manifest = &reduction.report.manifest;
    if let Some(source) = &arguments.source {
        // A store can hold a complete run of an older commit, and nothing of this one.
        Snapshot::expect(source, &manifest.artifact.files).map_err(PlanError::from)?;
    }

    let exit = deliver(
        &reduction.report,
        &out,
        &arguments.views,
        arguments.source.as_deref(),
        arguments.min_score,
    )?;
    if let Some(gaps) = reduction.gaps {
        let is_a_store = |store: &Store| store.folder().is_none_or(|folder| folder.is_dir());
        let store = match &arguments.inputs[..] {
            [only] => Store::open(only).ok().filter(is_a_store).map(|store| store.to_string()),
            _ => None,
        };
        let store = store.as_deref().and_then(|store| shlex::try_quote(store).ok());
        let mut message = gaps.describe(store.as_deref().unwrap_or("DIR"));
        // Only `work` takes the options from the store. Without them, `run` starts another run.
        let has_options =
            manifest.policy != Policy::default() || !manifest.artifact.options.is_empty();
        if has_options && !matches!(gaps.split, Some((Split::Plan(_), _))) {
            message += "\nadd any options that the run was started with";
        }
        tracing::error!("{message}");
    }
    // The process is about to end, and freeing a million mutants one by one takes a while.
    std::mem::forget(reduction.report);
    Ok(exit)
}

/// Writes the report, prints the survivors and the summary, and judges the thresholds.
pub(super) fn deliver(
    report: &Report,
    out: &OutFolder,
    views: &Views,
    source: Option<&Utf8Path>,
    min_score: Option<Ratio>,
) -> Result<Exit, CliError> {
    let judgement = judge(report, min_score);
    let root = source.unwrap_or(Utf8Path::new("."));
    let source = output::reader(root);
    out.write_report(report, || output::print(|stdout| write_terminal(report, source, stdout)))?;
    if judgement.complete && !judgement.checks.is_empty() {
        output::print(|stdout| writeln!(stdout, "{judgement}"))?;
    }
    let viewed = views.write(report, &judgement, root, out)?;
    Ok(if judgement.exit() == Exit::Success { viewed } else { judgement.exit() })
}
