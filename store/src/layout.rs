//! Where each file lives in a store.

use mutare_schema::{Digest, Kind, PlanId, RunId, Shard};
use object_store::path::Path;

pub(crate) const MANIFESTS: &str = "manifests";
const PLANS: &str = "plans";
const PARTIALS: &str = "partials";
const NOTES: &str = "notes";
pub(crate) const EVIDENCE: &str = "evidence";
const CLAIMS: &str = "claims";

/// All that a store holds. A manifest comes before what needs it.
pub const FOLDERS: [&str; 6] = [MANIFESTS, PLANS, PARTIALS, NOTES, EVIDENCE, CLAIMS];

pub(crate) fn manifest(run: RunId) -> Path {
    format!("{MANIFESTS}/{run}.manifest.cbor").into()
}

pub(crate) fn plans(run: RunId) -> Path {
    format!("{PLANS}/{run}").into()
}

pub(crate) fn partials(run: RunId) -> Path {
    format!("{PARTIALS}/{run}").into()
}

pub(crate) fn notes(run: RunId) -> Path {
    format!("{NOTES}/{run}").into()
}

pub(crate) fn evidence(run: RunId) -> Path {
    format!("{EVIDENCE}/{run}").into()
}

pub(crate) fn document(folder: Path, kind: Kind, bytes: &[u8]) -> Path {
    folder.join(format!("{}.{kind}.cbor", Digest::of_content(bytes)))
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

/// The run that a key in one of the [`FOLDERS`] belongs to.
pub(crate) fn run(key: &Path) -> Option<RunId> {
    let entry = key.parts().nth(1)?;
    entry.as_ref().strip_suffix(".manifest.cbor").unwrap_or(entry.as_ref()).parse().ok()
}
