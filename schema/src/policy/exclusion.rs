//! Mutants that stay in the map, and that the policy does not want measured.

use serde::{Deserialize, Serialize};

use crate::{Glob, Mutant, Reason, RelPath, Wildcard};

/// Names the mutants that match each of `id`, `item`, `path` and `operator` that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exclusion {
    /// The start of an id, in lower-case hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<Wildcard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Glob>,
    /// One word of the project's choosing, such as `equivalent`.
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,
}

impl Exclusion {
    pub fn covers(&self, mutant: &Mutant) -> bool {
        self.operator.as_ref().is_none_or(|operator| *operator == mutant.operator)
            && self.item.as_ref().is_none_or(|item| item.matches(&mutant.item))
            && self.path.as_ref().is_none_or(|path| path.matches(&mutant.file))
            && self.id.as_ref().is_none_or(|id| mutant.id.starts_with(id))
    }
}

/// A comment or an attribute that excludes the mutants which start in a range of bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InlineSkip {
    pub end: u32,
    pub file: RelPath,
    /// Where the skip is written, from 1.
    pub line: u32,
    /// The rest of the comment.
    pub note: String,
    pub start: u32,
}

impl InlineSkip {
    pub fn covers(&self, mutant: &Mutant) -> bool {
        (self.start..self.end).contains(&mutant.start) && self.file == mutant.file
    }
}

impl super::Policy {
    /// `skips` must hold only skips that the policy allows.
    pub fn excludes<'a>(
        &self,
        mutant: &Mutant,
        mut skips: impl Iterator<Item = &'a InlineSkip>,
    ) -> Option<Reason> {
        if self.exclusions.iter().any(|exclusion| exclusion.covers(mutant)) {
            return Some(Reason::Policy);
        }
        skips.any(|skip| skip.covers(mutant)).then_some(Reason::InlineSkip)
    }
}
