//! `mutare equivalent`.

use camino::Utf8PathBuf;
use clap::builder::NonEmptyStringValueParser;
use mutare_reducer::list_line;
use mutare_schema::{Exit, Mutant, Verdict};

use crate::config::{self, FILE_NAME};
use crate::error::CliError;
use crate::lookup::{self, Found};
use crate::options::{Out, path};
use crate::out_folder::OutFolder;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Each survivor's id, or the start of it, or its FILE:LINE
    #[arg(required = true, value_name = "MUTANT", value_parser = NonEmptyStringValueParser::new())]
    mutants: Vec<String>,
    /// Why no test can tell them from the original
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    why: String,
    #[command(flatten)]
    out: Out,
    /// The settings to add it to [default: those of the run]
    #[arg(long, value_name = "FILE", value_parser = path)]
    config: Option<Utf8PathBuf>,
}

pub(super) fn equivalent(
    Arguments { mutants, why, out, config }: &Arguments,
) -> Result<Exit, CliError> {
    let out = OutFolder::at(&out.folder)?;
    // All are looked up first, so that a wrong name leaves the settings as they were.
    let survivors: Result<Vec<_>, _> = mutants.iter().map(|it| survivor(it, &out)).collect();
    for (folder, mutant) in survivors? {
        let file =
            config.clone().or(folder.config()).unwrap_or_else(|| out.source(None).join(FILE_NAME));
        let line = list_line(&mutant);
        match config::record_as_equivalent(&file, &mutant, why)? {
            true => tracing::info!("{file} now excludes, as equivalent:\n  {line}"),
            false => tracing::info!("{file} is unchanged, since it already excludes:\n  {line}"),
        }
    }
    Ok(Exit::Success)
}

/// With the folder of the report that has it.
fn survivor(name: &str, out: &OutFolder) -> Result<(OutFolder, Mutant), CliError> {
    let Found { folder, report, mut mutants } = lookup::find(name, out)?;
    mutants.retain(|it| {
        matches!(report.verdicts[it.index()], Verdict::Survived | Verdict::NoCoverage)
    });
    let map = &report.manifest.map;
    let problem = match mutants[..] {
        [only] => return Ok((folder, map[only].clone())),
        [] => "no mutant that survived or has no coverage".to_owned(),
        _ => {
            let lines = mutants.iter().map(|&it| format!("\n  {}", list_line(&map[it])));
            format!("several survivors; give their ids:{}", String::from_iter(lines))
        }
    };
    Err(CliError::Usage(format!("{name} names {problem}")))
}
