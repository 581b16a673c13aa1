//! The reports that a run of less than the whole must not lose.

use std::collections::BTreeSet;

use mutare_schema::Report;

use crate::error::CliError;
use crate::options::Subject;
use crate::out_folder::{Kept, OutFolder};

/// Clears the output folder for this run's report.
pub(crate) fn make_way(
    out: &OutFolder,
    subject: &Subject,
    retries_survivors: bool,
) -> Result<(), CliError> {
    // A report that cannot be read has no list to lose.
    let last = last_but_for_retries(out).ok().flatten();
    let (before_retry, full) = (out.kept(Kept::BeforeRetry), out.kept(Kept::LastFull));
    if retries_survivors || !subject.mutant.is_empty() {
        if let Some((folder, _)) = last.filter(|(it, _)| it.path() == out.path()) {
            folder.move_report_to(&before_retry)?;
        }
    } else {
        match full.report().ok().map(|it| (out.kept(Kept::LastFull), it)).or(last) {
            Some((folder, report)) if measures_less(subject, &report) => {
                folder.move_report_to(&full)?
            }
            _ => full.remove_report()?,
        }
        before_retry.remove_report()?;
    }
    out.remove_report()?;
    // A browser may have it open, and it says itself which run it is of.
    [full, before_retry]
        .iter()
        .find(|it| it.has_report())
        .map_or(Ok(()), |it| it.copy_the_page_to(out))
}

/// With the folder that holds it.
pub(crate) fn last_but_for_retries(
    out: &OutFolder,
) -> Result<Option<(OutFolder, Report)>, CliError> {
    for folder in out.and_kept().filter(OutFolder::has_report) {
        let report = folder.report()?;
        if report.manifest.policy.only.is_none() {
            return Ok(Some((folder, report)));
        }
    }
    Ok(None)
}

/// By the command line alone, since this must be known even if the run fails.
fn measures_less(subject: &Subject, Report { manifest, .. }: &Report) -> bool {
    let differs = |asked: &[String], earlier: BTreeSet<&String>| {
        !asked.is_empty() && BTreeSet::from_iter(asked) != earlier
    };
    let options = subject.cargo.options(&[]);
    let packages = options.get("package").map_or(&[][..], Vec::as_slice);
    !manifest.policy.is_scoped()
        && (subject.diff.is_given()
            || differs(&subject.file, manifest.policy.files.iter().collect())
            || differs(
                packages,
                manifest.artifact.options.get("package").into_iter().flatten().collect(),
            ))
}
