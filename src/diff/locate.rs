//! Which files the names in a diff mean. The checkout's content decides.

use std::cmp::Reverse;

use camino::{Utf8Path, Utf8PathBuf};

use super::patch::{self, Changed, Patched};
use super::{Changes, DiffError};

/// Git LFS puts a pointer in the diff, and the file itself in the checkout.
const LFS_POINTER: &[u8] = b"oid sha256:";

/// One way to read every name of a diff.
#[derive(Clone, Copy)]
pub(super) struct PathStyle<'a> {
    pub(super) base: &'a Utf8Path,
    /// Whether the names start with a folder that is only a label, such as `b/`.
    pub(super) has_prefix: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Finding {
    Matches,
    /// The file is there, and the diff shows nothing to compare it with.
    Exists,
    DiffersAt(u32),
    Missing,
}

/// Names may start at the project's root or at any folder above it. Of styles that fit equally
/// well, the one nearest the project wins, since it leaves nothing unmeasured.
pub(super) fn files(files: Vec<Patched>, root: &Utf8Path) -> Result<Changes, DiffError> {
    let styles = root
        .ancestors()
        .flat_map(|base| [true, false].map(|has_prefix| PathStyle { base, has_prefix }));
    let tried = styles.map(|style| {
        let findings: Vec<_> = files.iter().map(|file| find(&style.place(file), file)).collect();
        (style, findings)
    });
    let fit = |(_, findings): &(PathStyle, Vec<Finding>)| {
        let count = |finding| findings.iter().filter(|it| **it == finding).count();
        (Reverse(count(Finding::Matches)), count(Finding::Missing))
    };
    let (style, findings) = tried.min_by_key(fit).expect("a path is its own first ancestor");

    // What lies outside the project may be left out of a sparse checkout.
    let is_placed = findings.iter().any(|it| matches!(it, Finding::Matches | Finding::Exists));
    for (file, finding) in files.iter().zip(findings) {
        let name = &file.name;
        let problem = match finding {
            _ if is_placed && !style.place(file).starts_with(root) => continue,
            Finding::Matches | Finding::Exists => continue,
            Finding::DiffersAt(line) => format!("line {line} of {name} is not what the diff shows"),
            Finding::Missing => format!("it has no file {name}"),
        };
        return Err(DiffError::Mismatch(problem));
    }
    Ok(style.all(files))
}

impl PathStyle<'_> {
    pub(super) fn all(self, files: Vec<Patched>) -> Changes {
        files.into_iter().map(|file| (self.place(&file), file.changed)).collect()
    }

    /// Resolves links in the file's folder, as they are in the project's root.
    fn place(self, file: &Patched) -> Utf8PathBuf {
        let labelled = file.name.split_once('/').filter(|_| self.has_prefix && !file.is_bare);
        let place = self.base.join(labelled.map_or(file.name.as_str(), |(_, rest)| rest));
        let resolved = || Some(place.parent()?.canonicalize_utf8().ok()?.join(place.file_name()?));
        resolved().unwrap_or(place)
    }
}

fn find(place: &Utf8Path, file: &Patched) -> Finding {
    let Ok(metadata) = place.symlink_metadata() else { return Finding::Missing };
    // A link or a submodule is shown as text that it does not hold.
    let shown = match &file.changed {
        Changed::Lines(shown) if metadata.is_file() && !shown.is_empty() => shown,
        _ => return Finding::Exists,
    };
    let Ok(content) = std::fs::read(place) else { return Finding::Missing };
    let lines: Vec<&[u8]> = patch::lines(&content).collect();
    // Editors and mailers drop the spaces at the ends of a diff's lines.
    let on_disk = |number: u32| Some(lines.get(number.checked_sub(1)? as usize)?.trim_ascii_end());
    match shown.iter().find(|line| on_disk(line.number) != Some(line.text.trim_ascii_end())) {
        None => Finding::Matches,
        Some(_) if shown.len() <= 3 && shown.iter().any(|it| it.text.starts_with(LFS_POINTER)) => {
            Finding::Exists
        }
        Some(line) => Finding::DiffersAt(line.number),
    }
}
