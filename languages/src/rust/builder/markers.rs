//! Which code a build compiled, by the compiler's own record.
//!
//! A marker reads a variable, and rustc lists every variable that it read in the dep-info file beside
//! each output. No lint level, flag or remapped path changes that list.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use walkdir::WalkDir;

use crate::LanguageError;

const PREFIX: &str = "MUTARE_COMPILED_";

/// An item for the condition at this position of this file.
pub(crate) fn marker(file: usize, condition: usize) -> String {
    format!("const _: () = {{ let _ = option_env!(\"{PREFIX}{file}_{condition}\"); }};")
}

/// A marker that is absent was not compiled, since the record of every crate was read.
pub(super) fn compiled(
    artifacts: &[Artifact],
    target: &Utf8Path,
) -> Result<BTreeSet<(usize, usize)>, LanguageError> {
    let mut found = BTreeSet::new();
    for Artifact { filenames, target: built, .. } in artifacts {
        let beside = filenames.iter().find_map(|output| dep_info(output.as_std_path()));
        let record =
            beside.or_else(|| filenames.iter().find_map(|output| of_the_original(output, target)));
        let record = record.ok_or_else(|| LanguageError::Tool {
            tool: "finding what was compiled".to_owned(),
            output: format!("the compiler left no dep-info file for `{}`", built.name),
        })?;
        found.extend(record.lines().filter_map(|line| {
            let (file, condition) =
                line.strip_prefix("# env-dep:")?.strip_prefix(PREFIX)?.split_once('_')?;
            Some((file.parse::<usize>().ok()?, condition.parse::<usize>().ok()?))
        }));
    }
    Ok(found)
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
