//! The variables that a build's code read as it compiled, by the compiler's own record.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use mutare_language::LanguageError;
use walkdir::WalkDir;

/// Each variable as `NAME=value`, or as `NAME` if it was not set. Every crate's record must be there.
pub(crate) fn variables_read(
    artifacts: &[Artifact],
    target: &Utf8Path,
) -> Result<BTreeSet<String>, LanguageError> {
    Ok(records(artifacts, target)?.iter().flat_map(|record| variables_in(record)).collect())
}

/// The text of each crate's record, which also names the files that it read.
pub(crate) fn records(
    artifacts: &[Artifact],
    target: &Utf8Path,
) -> Result<Vec<String>, LanguageError> {
    let record = |Artifact { filenames, target: built, .. }: &Artifact| {
        let beside = filenames.iter().find_map(|output| dep_info(output.as_std_path()));
        let record =
            beside.or_else(|| filenames.iter().find_map(|output| of_the_original(output, target)));
        record.ok_or_else(|| LanguageError::Tool {
            tool: "finding what was compiled".to_owned(),
            output: format!("the compiler left no dep-info file for `{}`", built.name),
        })
    };
    artifacts.iter().map(record).collect()
}

/// For what a build script has compiled by itself, and Cargo therefore does not report.
pub(super) fn variables_read_below(folder: &Utf8Path) -> impl Iterator<Item = String> {
    let files = WalkDir::new(folder).into_iter().flatten();
    let records = files.filter(|it| it.path().extension().is_some_and(|it| it == "d"));
    records.filter_map(|it| dep_info(it.path())).flat_map(|record| variables_in(&record))
}

/// Each file that was read has a rule with nothing after its colon.
pub(crate) fn files_in(record: &str) -> impl Iterator<Item = String> + use<'_> {
    record.lines().filter_map(|it| it.strip_suffix(':')).map(|it| it.replace("\\ ", " "))
}

fn variables_in(record: &str) -> Vec<String> {
    record.lines().filter_map(|it| it.strip_prefix("# env-dep:")).map(str::to_owned).collect()
}

/// Cargo writes such files too, without variables. Only rustc's has a rule for itself.
fn dep_info(output: &Path) -> Option<String> {
    let stem = output.file_stem()?.to_str()?;
    let names = [Some(stem), stem.strip_prefix("lib")].into_iter().flatten();
    let mut records =
        names.filter_map(|name| fs::read(output.with_file_name(format!("{name}.d"))).ok());
    records.find_map(|bytes| {
        Some(String::from_utf8_lossy(&bytes).into_owned()).filter(|it| it.contains(".d: "))
    })
}

/// For a program, Cargo reports a link to the compiler's output, or a copy of it.
fn of_the_original(output: &Utf8PathBuf, target: &Utf8Path) -> Option<String> {
    let ours = output.metadata().ok()?;
    let entries =
        WalkDir::new(target).into_iter().filter_entry(|it| it.file_name() != "incremental");
    entries.flatten().find_map(|entry| {
        let theirs = entry.metadata().ok().filter(|it| it.is_file() && it.len() == ours.len())?;
        let is_the_same =
            theirs.ino() == ours.ino() || fs::read(entry.path()).ok() == fs::read(output).ok();
        is_the_same.then(|| dep_info(entry.path()))?
    })
}
