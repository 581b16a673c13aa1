//! `mutare equivalent`.

use camino::Utf8PathBuf;
use clap::builder::NonEmptyStringValueParser;
use mutare_reducer::list_line;
use mutare_schema::{Exit, Verdict};

use crate::config::{self, FILE_NAME};
use crate::error::CliError;
use crate::lookup::{self, Found};
use crate::options::{Out, path};
use crate::out_folder::OutFolder;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The survivor's id, or the start of it, or its FILE:LINE
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    mutant: String,
    /// Why no test can tell it from the original
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    why: String,
    #[command(flatten)]
    out: Out,
    /// The settings to add it to [default: those of the run]
    #[arg(long, value_name = "FILE", value_parser = path)]
    config: Option<Utf8PathBuf>,
}

pub(super) fn equivalent(
    Arguments { mutant, why, out, config }: &Arguments,
) -> Result<Exit, CliError> {
    let out = OutFolder::at(&out.folder)?;
    let Found { folder, report, mut mutants } = lookup::find(mutant, &out)?;
    mutants.retain(|it| {
        matches!(report.verdicts[it.index()], Verdict::Survived | Verdict::NoCoverage)
    });
    let lines = || {
        String::from_iter(
            mutants.iter().map(|&it| format!("\n  {}", list_line(&report.manifest.map[it]))),
        )
    };
    let survivor = match mutants[..] {
        [only] => &report.manifest.map[only],
        [] => {
            return Err(CliError::Usage(format!(
                "{mutant} names no mutant that survived or has no coverage"
            )));
        }
        _ => {
            return Err(CliError::Usage(format!(
                "{mutant} names several survivors; give the id of one:{}",
                lines()
            )));
        }
    };
    let file =
        config.clone().or(folder.config()).unwrap_or_else(|| out.source(None).join(FILE_NAME));
    match config::record_as_equivalent(&file, survivor, why)? {
        true => tracing::info!("{file} now excludes, as equivalent:{}", lines()),
        false => tracing::info!("{file} is unchanged, since it already excludes:{}", lines()),
    }
    Ok(Exit::Success)
}
