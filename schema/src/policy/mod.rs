//! What to measure and what to demand.

mod exclusion;
mod pattern;
mod scope;
mod threshold;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::exclusion::{Exclusion, InlineSkip};
pub use self::pattern::{Glob, GlobError, Wildcard};
pub use self::scope::{ChangedFile, ChangedLines, Filter};
pub use self::threshold::{Demands, Measure, Threshold};
use crate::{FieldError, MutantId, Ratio, Reason, canonical};

/// No value comes from the host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// In a retry, the only mutants to measure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only: Option<BTreeSet<MutantId>>,
    /// Globs that narrow this run to some of the project's files. None means all.
    pub files: BTreeSet<String>,
    /// With a diff, the only lines to mutate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<ChangedLines>,
    /// The files that the project's settings want mutated.
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub paths: Filter<Glob>,
    /// Named sets of files, for thresholds.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(serialize_with = "canonical::text_map")]
    pub groups: BTreeMap<String, Vec<Glob>>,
    /// Kinds of code that are left out by default, and that this policy asks for.
    pub mutate: BTreeSet<Reason>,
    pub budgets: Budgets,
    /// Globs of files that this run leaves out.
    pub exclude: BTreeSet<String>,
    /// Variables that builds and tests get although they hold credentials.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub pass_env: BTreeSet<String>,
    /// Tests whose executable or file runs as one test.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub together: BTreeSet<Wildcard>,
    /// Where tests may write besides their job's folders, as the settings spell it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub writable: BTreeSet<String>,
    pub min_score: Option<Ratio>,
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub operators: Filter<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclusions: Vec<Exclusion>,
    /// Tests that never run.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub quarantine: BTreeSet<Wildcard>,
    /// All but `min_score`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thresholds: Vec<Threshold>,
    /// Whether the source may exclude its own mutants.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inline_skips: bool,
    /// Whether each minimum score also limits the mutants with no coverage.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict_score: bool,
}

impl Policy {
    /// Whether a diff, a list of mutants or a filter of files leaves out some of the project.
    pub fn is_narrowed(&self) -> bool {
        self.is_scoped() || !self.files.is_empty() || !self.exclude.is_empty()
    }

    /// Whether a diff or a list of mutants chooses what is measured, which may then be nothing.
    pub fn is_scoped(&self) -> bool {
        self.only.is_some() || self.lines.is_some()
    }

    /// Whether any field is set that the first readers of the format do not know.
    pub(crate) fn is_extended(&self) -> bool {
        let Self { files, mutate, budgets, exclude, min_score, .. } = self.clone();
        mutate.contains(&Reason::MacroInput)
            || *self != Self { files, mutate, budgets, exclude, min_score, ..Self::default() }
    }

    pub(crate) fn validate(&self) -> Result<(), FieldError> {
        let sorted = self.lines.as_ref().is_none_or(ChangedLines::is_sorted);
        FieldError::unless(sorted, "policy.lines", "is out of order")?;
        let mut groups = self.thresholds.iter().filter_map(|threshold| threshold.group.as_ref());
        let known = groups.all(|group| self.groups.contains_key(group));
        FieldError::unless(known, "policy.thresholds", "names a group outside `groups`")
    }
}

/// How far a test may go with a mutant on before it counts as failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budgets {
    pub min_steps: u64,
    pub memory_mib: u64,
    pub min_seconds: u64,
    pub step_factor: u64,
    pub time_factor: u64,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            min_steps: 1 << 18,
            memory_mib: 2048,
            min_seconds: 5,
            step_factor: 32,
            time_factor: 30,
        }
    }
}
