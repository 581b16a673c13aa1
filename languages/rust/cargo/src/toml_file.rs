//! A manifest or a configuration file, for what Cargo does not report.

use camino::Utf8Path;
use mutare_language::LanguageError;

pub(crate) fn read(path: &Utf8Path) -> Result<toml::Table, LanguageError> {
    let text = std::fs::read_to_string(path).map_err(LanguageError::io(path))?;
    text.parse().map_err(|error| LanguageError::BadProject(format!("{path}: {error}")))
}
