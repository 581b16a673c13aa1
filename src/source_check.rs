//! Whether a reduced run is of the checkout at hand. A store can hold a complete run of an older
//! commit, and nothing of this one.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use mutare_sandbox::{Difference, Snapshot, SnapshotError, SnapshotOptions, tracked_files};
use mutare_schema::{Manifest, RelPath};

/// Where dependencies are installed. These are in no artifact, even if git tracks them.
const INSTALLED: [&str; 6] = ["node_modules", "deps", "_build", ".venv", "venv", "env"];

/// `start` or the nearest folder above it that has most of the run's files, in any version.
pub(crate) fn checkout_around(start: &Utf8Path, manifest: &Manifest) -> Option<Utf8PathBuf> {
    let here = start.canonicalize_utf8().ok()?;
    let files = &manifest.artifact.files;
    let has_most = |folder: &&Utf8Path| {
        2 * files.iter().filter(|file| folder.join(file.path.as_str()).exists()).count()
            > files.len()
    };
    here.ancestors().find(has_most).map(Utf8Path::to_owned)
}

/// Every file of the run must be as it was, and no source file may have been added.
pub(crate) fn check(
    source: &Utf8Path,
    Manifest { map, artifact, .. }: &Manifest,
) -> Result<(), SnapshotError> {
    let root = Snapshot::expect(source, &artifact.files)?.root().to_owned();
    let mutated = map.mutants.iter().map(|mutant| Utf8Path::new(mutant.file.as_str()));
    let kinds: BTreeSet<_> = mutated.filter_map(Utf8Path::extension).collect();
    let linked = artifact.options.get("link").map_or(&[][..], Vec::as_slice);
    // A job's downloads lie in its checkout too, but git does not track them.
    let tracked = tracked_files(&root);
    let is_added = |path: &RelPath| {
        let name = Utf8Path::new(path.as_str());
        artifact.file(path).is_none()
            && name.extension().is_some_and(|kind| kinds.contains(kind))
            && (tracked.is_empty() || tracked.contains(&root.join(name)))
            && !name.iter().any(|folder| INSTALLED.contains(&folder))
            && !linked.iter().any(|folder| name.starts_with(folder))
    };
    let present = Snapshot::scan(&root, &SnapshotOptions::default())?;
    let added = present.files().iter().map(|file| &file.path).filter(|path| is_added(path));
    match Vec::from_iter(added.map(|path| (path.clone(), Difference::Added))) {
        added if added.is_empty() => Ok(()),
        added => Err(SnapshotError::Mismatch(added)),
    }
}
