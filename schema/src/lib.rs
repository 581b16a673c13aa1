//! Identities, documents and their canonical CBOR, as `docs/formats.md` specifies them. No I/O.
//!
//! Struct fields are declared in canonical key order (shorter names first, then alphabetical), so
//! that serialising a struct yields canonical bytes with no tree to sort.

mod bundle;
mod canonical;
mod coverage;
mod digest;
mod document;
mod error;
mod evidence;
mod exit;
mod feature;
mod identity;
mod inspect;
mod kind;
mod limits;
mod manifest;
mod map;
mod mutant;
mod notes;
mod partial;
mod path;
mod plan;
mod policy;
mod printable;
mod ratio;
mod report;
#[cfg(any(test, feature = "samples"))]
pub mod samples;
mod secret;
mod shard;
mod skipped;
#[cfg(test)]
mod tests;
mod verdict;

pub use bundle::{Archive, Bundle, GitUse};
pub use coverage::{
    Condition, Coverage, Decision, Dimension, Evaluation, Next, Place, Point, Routine, Sighting,
    Tally, Trap, Witness,
};
pub use digest::{Digest, DigestError};
pub use document::{Document, check_digest};
pub use error::{DocumentError, FieldError};
pub use evidence::{
    Baseline, Code, Evidence, Fit, Fitted, Input, InputUse, Mark, Marks, Name, PartDigest,
    PartKind, Shown, TestRun, Users,
};
pub use exit::Exit;
pub use feature::Feature;
pub use identity::{ArtifactId, AttemptId, Identities, MapId, MutantId, PlanId, PolicyId, RunId};
pub use inspect::inspect;
pub use kind::{FORMAT, Kind};
pub use limits::{MAX_MUTANTS, MAX_SHARDS};
pub use manifest::{Artifact, BuildOptions, FileEntry, FileKind, LockFile, Manifest, Toolchain};
pub use map::{Map, PointIndex};
pub use mutant::{Mutant, Ordinal};
pub use notes::{Cause, Kill, Note, Notes};
pub use partial::{Partial, Split};
pub use path::{PathError, RelPath};
pub use plan::{
    Concurrency, Fixed, Layout, NearestTests, Plan, ProbedTest, ReachIndex, Route, ScoutResult,
    TestIndex,
};
pub use policy::{
    Budgets, ChangedFile, ChangedLines, Demands, Exclusion, Filter, Glob, GlobError, InlineSkip,
    Measure, Policy, Threshold, Wildcard,
};
pub use printable::{printable, printable_inline};
pub use ratio::{Ratio, RatioError};
pub use report::{Report, Totals};
pub use secret::names_a_secret;
pub use shard::{Shard, ShardError};
pub use skipped::{SkipReason, SkippedFile};
pub use verdict::{Reason, Verdict};
