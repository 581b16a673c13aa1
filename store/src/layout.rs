//! Where each file lives in a store.

use mutare_schema::{Digest, Kind, PlanId, RunId, Shard, Split};
use object_store::path::Path;

pub(crate) const MANIFESTS: &str = "manifests";
const PLANS: &str = "plans";
const PARTIALS: &str = "partials";
const NOTES: &str = "notes";
pub(crate) const EVIDENCE: &str = "evidence";
const BUNDLES: &str = "bundles";
const CLAIMS: &str = "claims";
pub(crate) const BLOBS: &str = "blobs";

/// What a store holds of each run. A manifest comes before what needs it.
pub(crate) const OF_RUNS: [&str; 7] =
    [MANIFESTS, PLANS, PARTIALS, NOTES, EVIDENCE, BUNDLES, CLAIMS];

/// All that a store holds.
pub fn folders() -> impl Iterator<Item = &'static str> {
    OF_RUNS.into_iter().chain([BLOBS])
}

pub(crate) fn manifest(run: RunId) -> Path {
    format!("{MANIFESTS}/{run}.manifest.cbor").into()
}

pub(crate) fn plans(run: RunId) -> Path {
    format!("{PLANS}/{run}").into()
}

pub(crate) fn partials(run: RunId) -> Path {
    format!("{PARTIALS}/{run}").into()
}

pub(crate) fn partial(run: RunId, bytes: &[u8]) -> Path {
    document(partials(run), Kind::Partial, Digest::of_content(bytes))
}

pub(crate) fn notes(run: RunId) -> Path {
    format!("{NOTES}/{run}").into()
}

pub(crate) fn evidence(run: RunId) -> Path {
    format!("{EVIDENCE}/{run}").into()
}

pub(crate) fn bundles(run: RunId) -> Path {
    format!("{BUNDLES}/{run}").into()
}

pub(crate) fn blob(content: Digest) -> Path {
    format!("{BLOBS}/{content}.blob").into()
}

pub(crate) fn document(folder: Path, kind: Kind, content: Digest) -> Path {
    folder.join(format!("{content}.{kind}.cbor"))
}

/// Holds the claims and the receipts of one split.
pub(crate) fn split(run: RunId, split: Split, shard_count: u32) -> Path {
    match split {
        Split::Plan(plan) => claims(run, plan),
        Split::Matrix => format!("{CLAIMS}/{run}/matrix-{shard_count}").into(),
    }
}

pub(crate) fn receipts(run: RunId, split: Split, shard: Shard) -> Path {
    self::split(run, split, shard.count()).join(shard.index().to_string())
}

pub(crate) fn claims(run: RunId, plan: PlanId) -> Path {
    format!("{CLAIMS}/{run}/{plan}").into()
}

pub(crate) fn claim(run: RunId, plan: PlanId, shard: Shard) -> Path {
    claims(run, plan).join(format!("{}.claim", shard.index()))
}

pub(crate) fn claimed_index(key: &Path) -> Option<u32> {
    key.filename()?.strip_suffix(".claim")?.parse().ok()
}

pub(crate) fn kind(key: &Path) -> Option<Kind> {
    Kind::of_file_name(key.filename()?)
}

/// The run that a key in one of the [`OF_RUNS`] belongs to.
pub(crate) fn run(key: &Path) -> Option<RunId> {
    let entry = key.parts().nth(1)?;
    entry.as_ref().strip_suffix(".manifest.cbor").unwrap_or(entry.as_ref()).parse().ok()
}
