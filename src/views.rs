//! `--format`: the other views of a report.

use camino::Utf8Path;
use clap::Args;
use mutare_reducer::{Detail, Findings, Format, Judgement, Shortfall, ViewInput};
use mutare_schema::{Exit, RelPath, Report};

use crate::error::CliError;
use crate::options::by_name;
use crate::out_folder::OutFolder;
use crate::output;
use crate::reproduce::{self, RunLocation};

#[derive(Args)]
#[command(next_help_heading = None)]
pub(crate) struct Views {
    /// Also write these views of the report; repeat it, or separate them with commas
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = by_name::<Format>())]
    format: Vec<Format>,
    /// Print every finding and every survivor, and not only the worst few
    #[arg(long)]
    all: bool,
    /// The project's folder in its repository, to put before the paths that CI services read
    #[arg(long, value_name = "DIR", requires = "format", value_parser = parse_prefix)]
    path_prefix: Option<Prefix>,
}

/// `None` for the repository's root.
#[derive(Clone)]
struct Prefix(Option<RelPath>);

fn parse_prefix(text: &str) -> Result<Prefix, mutare_schema::PathError> {
    let is_the_root = matches!(text, "" | "." | "./");
    (!is_the_root).then(|| RelPath::new(text)).transpose().map(Prefix)
}

impl Views {
    pub(crate) fn detail(&self) -> Detail {
        if self.all { Detail::All } else { Detail::Top }
    }

    /// Ends with [`Exit::Usage`] if a view had to be left out for want of `--source`.
    pub(crate) fn write(
        &self,
        report: &Report,
        findings: &Findings,
        judgement: &Judgement,
        source: &Utf8Path,
        out: &OutFolder,
    ) -> Result<Exit, CliError> {
        let prefix = self.path_prefix.as_ref().and_then(|prefix| prefix.0.as_ref());
        let mut input = ViewInput::new(findings, judgement, prefix);
        input.retry = reproduce::command("ID", &report.manifest, &RunLocation::USUAL);
        if self.format.iter().any(|format| format.shows_source()) {
            input.read_source(output::reader(source));
        }
        let mut exit = Exit::Success;
        for format in Format::ALL.into_iter().filter(|format| self.format.contains(format)) {
            let (path, shortfall) = (out.path().join(format.file_name()), format.shortfall(&input));
            if !shortfall.as_ref().is_some_and(Shortfall::forbids_writing) {
                out.write_view(format, |file| format.write(&input, file))?;
            }
            match shortfall {
                Some(lack @ Shortfall::NeedsSource(_)) => {
                    tracing::error!("{path} {lack}; give the project's folder with --source");
                    exit = Exit::Usage;
                }
                Some(lack @ Shortfall::LacksSource(_)) => {
                    tracing::warn!("{path} {lack}; give the project's folder with --source");
                }
                Some(other) => tracing::warn!("{path} {other}"),
                None => tracing::info!("wrote {path}"),
            }
            if format == Format::Github {
                // GitHub takes its commands from a step's output, not from a file.
                output::print(|stdout| format.write(&input, stdout))?;
            }
        }
        Ok(exit)
    }
}
