//! Finding the mutants that a user names, in the last report or in one that was kept.

use std::ops::RangeInclusive;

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

/// `name` is the start of an id, a function, or `FILE:LINE`, perhaps with a column or a last line.
pub(crate) fn find(name: &str, out: &OutFolder) -> Result<Found, CliError> {
    if !out.and_kept().any(|it| it.has_report()) {
        out.report()?;
    }
    for folder in out.and_kept().filter(OutFolder::has_report) {
        let report = folder.report()?;
        let mutants = match place(name) {
            Some(place) => at(place, &report),
            None => match in_the_function(name, &report) {
                none if none.is_empty() => {
                    Vec::from_iter(starting_with(name, &report.manifest.map)?)
                }
                some => some,
            },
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
        "the report has no mutant {}{name}; give an id, a function, FILE:LINE or FILE:FIRST-LAST",
        if place(name).is_some() { "at " } else { "" }
    )))
}

fn in_the_function(name: &str, report: &Report) -> Vec<Ordinal> {
    let map = &report.manifest.map;
    let is_named = |item: &str| {
        item.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with([':', '.']))
    };
    map.ordinals().filter(|&it| is_named(&map[it].item)).collect()
}

/// The file, the lines and any column.
type Place<'a> = (&'a str, RangeInclusive<u32>, Option<u32>);

fn place(name: &str) -> Option<Place<'_>> {
    let (rest, end) = name.trim().trim_end_matches(':').rsplit_once(':')?;
    let (first, last) = end.split_once('-').unwrap_or((end, end));
    let (first, last) = (first.parse().ok()?, last.parse().ok()?);
    Some(match rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
        Some((file, line)) => (file, line..=line, Some(first)),
        None => (rest, first..=last, None),
    })
}

/// Either path may be the end of the other: one may be just a name, or start above the project.
fn at((file, lines, column): Place, Report { manifest, .. }: &Report) -> Vec<Ordinal> {
    let (map, asked) = (&manifest.map, Utf8Path::new(file.trim_start_matches("./")));
    let is_exact = map.mutants.iter().any(|it| it.file.as_str() == asked);
    let is_there = |it: &Ordinal| {
        let (mutant, own) = (&map[*it], Utf8Path::new(map[*it].file.as_str()));
        let is_in_the_file =
            own == asked || !is_exact && (own.ends_with(asked) || asked.ends_with(own));
        lines.contains(&mutant.line)
            && column.is_none_or(|it| it == mutant.column)
            && is_in_the_file
    };
    map.ordinals().filter(is_there).collect()
}
