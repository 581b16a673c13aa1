//! `mutare compare`.

use camino::{Utf8Path, Utf8PathBuf};
use mutare_reducer::{Comparison, Gates, write_comparison, write_comparison_json};
use mutare_schema::Exit;

use crate::error::CliError;
use crate::options::path;
use crate::out_folder::{OutFolder, read_report};
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The earlier report.cbor, or the folder that holds it
    #[arg(value_parser = path)]
    old: Utf8PathBuf,
    /// The later one
    #[arg(value_parser = path)]
    new: Utf8PathBuf,
    /// Fail if a mutant now survives or has no coverage, and did neither before
    #[arg(long)]
    deny_new_survivors: bool,
    /// Pass although the policy or the build options differ
    #[arg(long)]
    accept_policy_change: bool,
    /// Pass although `[[exclusions]]` differ, if no other part of the policy does
    #[arg(long)]
    accept_exclusions: bool,
    /// The project as NEW measured it; changes are shown among its lines [default: where the run found it, or else here]
    #[arg(long, value_name = "DIR", value_parser = path)]
    source: Option<Utf8PathBuf>,
    /// Print every mutant's lineage as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn compare(arguments: &Arguments) -> Result<Exit, CliError> {
    let Arguments { deny_new_survivors, accept_policy_change, accept_exclusions, .. } = *arguments;
    let (old, new) = (read_report(&arguments.old)?, read_report(&arguments.new)?);
    let comparison = Comparison::new(&old, &new);
    let root = OutFolder::at(folder_of(&arguments.new))?.source(arguments.source.as_deref());
    output::print(|stdout| match arguments.json {
        true => write_comparison_json(&comparison, stdout),
        false => write_comparison(&comparison, output::reader(&root), stdout),
    })?;
    let objections = comparison.objections(Gates {
        deny_new_survivors,
        accept_policy_change,
        accept_exclusions,
    });
    for (_, why) in &objections {
        tracing::error!("{why}");
    }
    Ok(objections.first().map_or(Exit::Success, |(exit, _)| *exit))
}

fn folder_of(report: &Utf8Path) -> &Utf8Path {
    report.parent().filter(|_| !report.is_dir()).unwrap_or(report)
}
