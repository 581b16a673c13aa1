//! `mutare-reduce`.

use camino::Utf8PathBuf;
use mutare_reducer::{Gaps, Options, Reducer, Reduction, count};
use mutare_schema::{Exit, Manifest, Policy, Split};
use mutare_store::Store;

use crate::error::{CliError, clean_up_unless_usage_error};
use crate::options::{Gate, Out, RunChoice, path};
use crate::out_folder::OutFolder;
use crate::source_check;
use crate::views::Views;
use crate::write_results::{deliver, warn_of_flaky};

const SHOWN_DUPLICATES: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Stores, folders (searched recursively), files or https:// URLs
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<String>,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    run: RunChoice,
    /// The project, which must be what the run measured; survivors are shown among its lines [default: the checkout around here, unless --run is given]
    #[arg(long, value_name = "DIR", value_parser = path)]
    source: Option<Utf8PathBuf>,
    #[command(flatten)]
    gate: Gate,
    /// Reject evidence in which anything was measured twice
    #[arg(long)]
    deny_duplicates: bool,
}

pub(super) fn reduce(arguments: &Arguments) -> Result<Exit, CliError> {
    let Arguments { inputs, out, views, source, gate, .. } = arguments;
    let out = OutFolder::at(&out.folder)?;
    let Reduction { report, gaps, flaky, plan, .. } =
        clean_up_unless_usage_error(merge(arguments), || out.remove_all_reports())?;
    let exit = deliver(&report, plan.as_ref(), &out, views, source.as_deref(), gate.demands())?;
    warn_of_flaky(&flaky);
    if let Some(gaps) = gaps {
        tracing::error!("{}", how_to_finish(&gaps, &report.manifest, inputs));
    }
    // The process is about to end, and freeing a million mutants one by one takes a while.
    std::mem::forget(report);
    Ok(exit)
}

fn merge(arguments: &Arguments) -> Result<Reduction, CliError> {
    if let Some(source) = arguments.source.as_ref().filter(|source| !source.is_dir()) {
        return Err(CliError::Usage(format!("the source {source} is not a folder")));
    }
    let run = &arguments.run.prefix;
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
        tracing::info!("counted once: {}", count(more, "more duplicate"));
    }
    let manifest = &reduction.report.manifest;
    let around = || run.is_none().then(|| source_check::checkout_around(".".into(), manifest))?;
    if let Some(source) = arguments.source.clone().or_else(around) {
        source_check::check(&source, manifest).map_err(CliError::OtherCommit)?;
    }
    Ok(reduction)
}

fn how_to_finish(gaps: &Gaps, manifest: &Manifest, inputs: &[String]) -> String {
    let is_a_store = |store: &Store| store.folder().is_none_or(|folder| folder.is_dir());
    let store = match inputs {
        [only] => Store::open(only).ok().filter(is_a_store).map(|store| store.to_string()),
        _ => None,
    };
    let store = store.as_deref().and_then(|store| shlex::try_quote(store).ok());
    let mut message = gaps.describe(store.as_deref().unwrap_or("DIR"));
    // Only `work` takes the options from the store. Without them, `run` starts another run.
    let has_options = manifest.policy != Policy::default() || !manifest.artifact.options.is_empty();
    if has_options && !matches!(gaps.split, Some((Split::Plan(_), _))) {
        message += &format!(
            "\nadd any options that the run was started with, or that starts another run; `mutare \
             work --shard K/N --store DIR --run {}` takes them from any job's store",
            manifest.identities().run.short()
        );
    }
    message
}
