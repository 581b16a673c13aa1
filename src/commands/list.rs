//! `mutare list`.

use mutare_reducer::{write_list, write_list_json};
use mutare_schema::Exit;

use crate::config::Purpose;
use crate::error::CliError;
use crate::options::Subject;
use crate::output;
use crate::project::Project;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Print a JSON object whose `mutants` are those of report.json, without verdicts
    #[arg(long)]
    json: bool,
}

pub(super) fn list(arguments: &Arguments) -> Result<Exit, CliError> {
    let project = Project::read_for(Purpose::Mutants, &arguments.subject, &[])?;
    let (program, skips) = project.detected.survey(&project.snapshot, &project.policy)?;
    skips.warn_of_refused();
    skips.files.iter().for_each(|it| tracing::warn!("{} {}", it.file, it.reason));
    let excluded = skips.excluded(program.as_ref(), &project.policy);
    output::print(|stdout| match arguments.json {
        true => write_list_json(program.map(), &excluded, stdout),
        false => write_list(program.map(), &excluded, stdout),
    })?;
    Ok(Exit::Success)
}
