//! What became of a mutant.

use serde::{Deserialize, Serialize};

use crate::Feature;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Killed,
    Survived,
    NoCoverage,
    Unviable,
    Excluded(Reason),
    Unmeasured,
}

impl Verdict {
    /// What a document with these verdicts requires.
    pub(crate) fn features(all: impl Iterator<Item = Self>) -> Vec<Feature> {
        let feature = |reason| match reason {
            Reason::Policy | Reason::InlineSkip | Reason::MacroInput => Some(Feature::Policy),
            Reason::Equivalent => Some(Feature::Equivalent),
            _ => None,
        };
        all.filter_map(Self::reason).filter_map(feature).collect()
    }

    pub fn reason(self) -> Option<Reason> {
        if let Self::Excluded(reason) = self { Some(reason) } else { None }
    }

    /// With any reason, as in `excluded (unsafe)`.
    pub fn in_full(self) -> String {
        self.reason().map_or_else(|| self.to_string(), |reason| format!("{self} ({reason})"))
    }

    /// The name in documents and reports.
    pub fn code(self) -> &'static str {
        self.into()
    }
}

/// Why a mutant is left out. Users read each reason's comment as its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::Display, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    /// It is in unsafe code, and undefined behaviour has no stable verdict.
    Unsafe,
    /// It changes only the message of a panic.
    PanicText,
    /// It changes only how much memory is reserved.
    CapacityHint,
    /// This configuration does not compile the code.
    NotCompiled,
    // Documents may hold it; no language gives it.
    /// The edit cannot sit behind a run-time switch.
    NoSwitch,
    /// One of the exclusions in mutare.toml names it.
    Policy,
    /// A comment or an attribute in the source excludes it.
    InlineSkip,
    /// It changes only what is logged.
    Logging,
    /// It changes only an event or a span of tracing.
    Tracing,
    /// It changes a check that only debug builds make.
    DebugAssert,
    /// It is in what a macro among items is given, which may be a type, a size or test data.
    MacroInput,
    /// The code around it shows that it changes nothing, as with `1 >> 0` for `1 << 0`.
    Equivalent,
}

impl Reason {
    pub fn meaning(self) -> &'static str {
        strum::EnumMessage::get_documentation(&self).unwrap_or_default()
    }

    /// The name in documents and reports.
    pub fn code(self) -> &'static str {
        self.into()
    }
}
