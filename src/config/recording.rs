//! Adding an exclusion to the settings, and leaving all else in them as it is.

use std::fs::{self, File};
use std::io::Write;

use camino::Utf8Path;
use mutare_reducer::list_line;
use mutare_schema::Mutant;

use super::{Config, reading};
use crate::error::CliError;

/// Returns false, and does nothing, if an exclusion names the mutant already.
pub(crate) fn record_as_equivalent(
    file: &Utf8Path,
    mutant: &Mutant,
    why: &str,
) -> Result<bool, CliError> {
    let mut old = String::new();
    if file.exists() {
        if reading::read::<Config>(file)?.exclusions.iter().any(|it| it.0.covers(mutant)) {
            return Ok(false);
        }
        old = fs::read_to_string(file).map_err(CliError::io("read", file))?;
    }
    let gap = if old.is_empty() {
        ""
    } else if old.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let place = list_line(mutant);
    let (id, note) = (mutant.id.short(), toml::Value::from(why));
    let entry = format!(
        "{gap}# {place}\n[[exclusions]]\nid = \"{id}\"\nreason = \"equivalent\"\nnote = {note}\n"
    );
    let entry = if old.contains("\r\n") { entry.replace('\n', "\r\n") } else { entry };
    if reading::parse::<Config>(&(old + &entry)).is_err() {
        return Err(CliError::Usage(format!(
            "{file} has its `exclusions` in brackets; add this there:\n{}",
            entry.trim()
        )));
    }
    let appended = File::options()
        .create(true)
        .append(true)
        .open(file)
        .and_then(|mut it| it.write_all(entry.as_bytes()));
    appended.map(|()| true).map_err(CliError::io("write", file))
}
