//! `mutare inspect`.

use camino::Utf8PathBuf;
use mutare_schema::Exit;

use crate::error::CliError;
use crate::options::path;
use crate::{out_folder, output};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A manifest, plan, partial, notes or report, or the folder of a report
    #[arg(value_parser = path)]
    file: Utf8PathBuf,
}

pub(super) fn inspect(Arguments { file }: &Arguments) -> Result<Exit, CliError> {
    let file = out_folder::document_at(file)?;
    let bytes = mutare_store::read_file(file.as_std_path())?;
    let json = mutare_schema::inspect(&bytes)
        .map_err(|source| CliError::Document { file: file.to_string(), source })?;
    output::print(|stdout| writeln!(stdout, "{}", json.trim_end()))?;
    Ok(Exit::Success)
}
