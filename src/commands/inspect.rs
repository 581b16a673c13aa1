//! `mutare inspect`.

use mutare_schema::Exit;

use crate::arguments::Inspect;
use crate::error::CliError;
use crate::output;

pub(super) fn inspect(Inspect { file }: &Inspect) -> Result<Exit, CliError> {
    let bytes = mutare_store::read_file(file.as_std_path())?;
    let json = mutare_schema::inspect(&bytes)
        .map_err(|source| CliError::Document { file: file.to_string(), source })?;
    output::print(|stdout| writeln!(stdout, "{}", json.trim_end()))?;
    Ok(Exit::Success)
}
