//! `mutare list`.

use mutare_reducer::{ListMarks, write_list, write_list_json};
use mutare_schema::Exit;

use crate::config::Purpose;
use crate::error::CliError;
use crate::options::Subject;
use crate::project::Project;
use crate::{output, signals};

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
    signals::exit_on_the_first()?;
    let (program, skips) = project.detected.survey(&project.snapshot, &project.policy)?;
    skips.warn_of_refused();
    skips.files.iter().for_each(|it| tracing::warn!("{} {}", it.file, it.reason));
    let excluded = skips.excluded(program.as_ref(), &project.policy);
    let builds = program.needing_a_build(&project.policy).into_iter();
    let builds = builds.map(|it| program.map()[it].id).filter(|it| !excluded.contains_key(it));
    let marks = ListMarks { builds: builds.collect(), excluded };
    output::print(|stdout| match arguments.json {
        true => write_list_json(program.map(), &marks, stdout),
        false => write_list(program.map(), &marks, stdout),
    })?;
    Ok(Exit::Success)
}
