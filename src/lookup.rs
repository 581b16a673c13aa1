//! Finding the mutants that a user names, in the last report or in one that was kept.

use camino::Utf8Path;
use mutare_schema::{Ordinal, Report};

use crate::error::CliError;
use crate::out_folder::OutFolder;
use crate::retry::starting_with;

pub(crate) struct Found {
    pub(crate) folder: OutFolder,
    pub(crate) report: Report,
    /// Never empty.
    pub(crate) mutants: Vec<Ordinal>,
}

/// `name` is the start of an id, or `FILE:LINE`, perhaps with a column.
pub(crate) fn find(name: &str, out: &OutFolder) -> Result<Found, CliError> {
    if !out.and_kept().any(|it| it.has_report()) {
        out.report()?;
    }
    for folder in out.and_kept().filter(OutFolder::has_report) {
        let report = folder.report()?;
        let mutants = match place(name) {
            Some(place) => at(place, &report),
            None => Vec::from_iter(starting_with(name, &report.manifest.map)?),
        };
        if !mutants.is_empty() {
            if folder.path() != out.path() {
                tracing::info!(
                    "the last run did not measure it, so this is from {}",
                    folder.path()
                );
            }
            return Ok(Found { folder, report, mutants });
        }
    }
    Err(CliError::Usage(format!(
        "the report has no mutant {}{name}",
        if place(name).is_some() { "at " } else { "" }
    )))
}

/// The file, the line and any column.
fn place(name: &str) -> Option<(&str, u32, Option<u32>)> {
    let (rest, last) = name.trim().trim_end_matches(':').rsplit_once(':')?;
    let last = last.parse().ok()?;
    Some(match rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
        Some((file, line)) => (file, line, Some(last)),
        None => (rest, last, None),
    })
}

/// Either path may be the end of the other: one may be just a name, or start above the project.
fn at(
    (file, line, column): (&str, u32, Option<u32>),
    Report { manifest, .. }: &Report,
) -> Vec<Ordinal> {
    let (map, asked) = (&manifest.map, Utf8Path::new(file.trim_start_matches("./")));
    let is_exact = map.mutants.iter().any(|it| it.file.as_str() == asked);
    let is_there = |it: &Ordinal| {
        let (mutant, own) = (&map[*it], Utf8Path::new(map[*it].file.as_str()));
        let is_in_the_file =
            own == asked || !is_exact && (own.ends_with(asked) || asked.ends_with(own));
        mutant.line == line && column.is_none_or(|it| it == mutant.column) && is_in_the_file
    };
    map.ordinals().filter(is_there).collect()
}
