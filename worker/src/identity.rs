//! Making sure that this machine would measure what a manifest describes.

use std::collections::BTreeSet;

use camino::Utf8Path;
use mutare_checkout::{
    BundledCheckout, CONFINEMENT, Checkout, CheckoutError, DetectedProject, Host, Languages,
};
use mutare_sandbox::{Snapshot, Supervisor};
use mutare_schema::{Manifest, SkipReason};

use crate::WorkError;

/// Mirrors exactly the manifest's files and takes its lock file. Nothing is built.
pub fn check_out_matching(
    languages: Languages,
    manifest: &Manifest,
    dir: &Utf8Path,
    host: &Host,
    supervisor: &Supervisor,
) -> Result<Checkout, WorkError> {
    let wanted = &manifest.artifact;
    let detected = DetectedProject::find(languages, dir, &wanted.options, supervisor)?;
    let snapshot = snapshot_of(manifest, detected.root())?;
    let checkout =
        detected.check_out(&snapshot, host, manifest.policy.clone(), wanted.lock.as_ref())?;
    if checkout.manifest == *manifest {
        return Ok(checkout);
    }
    Err(WorkError::Mismatch(differences(manifest, &checkout.manifest)))
}

/// For a worker that builds nothing: the checkout's files, if all but its compiler match the run.
pub fn check_for_a_bundle(
    manifest: &Manifest,
    root: &Utf8Path,
    host: &Host,
) -> Result<Snapshot, WorkError> {
    let snapshot = snapshot_of(manifest, root)?;
    match BundledCheckout::artifact(&manifest.artifact, &snapshot, host)? {
        artifact if artifact == manifest.artifact => Ok(snapshot),
        artifact => Err(WorkError::Mismatch(differences(
            manifest,
            &Manifest { artifact, ..manifest.clone() },
        ))),
    }
}

fn snapshot_of(
    Manifest { map, artifact, .. }: &Manifest,
    root: &Utf8Path,
) -> Result<Snapshot, CheckoutError> {
    let ignored = map
        .skipped
        .iter()
        .filter(|it| it.reason != SkipReason::BehindLink && artifact.file(&it.file).is_none());
    Ok(Snapshot::expect(root, &artifact.files)?
        .with_ignored(ignored.map(|it| it.file.clone()).collect()))
}

fn differences(wanted: &Manifest, found: &Manifest) -> Vec<String> {
    let (theirs, ours) = (&wanted.artifact, &found.artifact);
    let mut settings = vec![
        ("mutare's version", Some(&theirs.mutare), Some(&ours.mutare)),
        ("language", Some(&theirs.language), Some(&ours.language)),
    ];
    let keys: BTreeSet<&String> = theirs.toolchain.keys().chain(ours.toolchain.keys()).collect();
    settings.extend(
        keys.into_iter()
            .map(|key| (key.as_str(), theirs.toolchain.get(key), ours.toolchain.get(key))),
    );

    let shown = |value: Option<&String>| match value {
        Some(value) if !value.is_empty() => format!("`{value}`"),
        _ => "none".to_owned(),
    };
    let differing = settings.into_iter().filter(|(_, theirs, ours)| theirs != ours);
    let mut lines: Vec<String> = differing
        .map(|(name, theirs, ours)| {
            format!("{name}: the run has {}, this machine has {}", shown(theirs), shown(ours))
        })
        .collect();
    let [planned, here] = [theirs, ours].map(|it| it.toolchain.get(CONFINEMENT));
    if let Some(level) = planned.filter(|_| planned != here) {
        lines.push(format!(
            "`--confinement {level}` asks for the run's level, if this kernel has it"
        ));
    }
    if theirs.lock != ours.lock {
        lines.push("lock file: it is not the run's".to_owned());
    }
    if theirs.options != ours.options {
        lines.push(format!(
            "options: the run has {:?}, here they come to {:?}",
            theirs.options, ours.options
        ));
    }
    if lines.is_empty() {
        let [theirs, ours] = [wanted, found].map(|manifest| manifest.map.mutants.len());
        lines.push(format!(
            "map: the run's {theirs} mutants are not the {ours} that this source has"
        ));
    }
    lines
}
