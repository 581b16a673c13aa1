//! What became of a mutant.

use serde::{Deserialize, Serialize};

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
    pub(crate) fn is_by_policy(self) -> bool {
        matches!(self, Self::Excluded(Reason::Policy | Reason::InlineSkip | Reason::MacroInput))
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

/// Why a mutant is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    /// Undefined behaviour has no stable verdict.
    Unsafe,
    /// The message of a panic.
    PanicText,
    /// How much memory to reserve.
    CapacityHint,
    /// This configuration does not compile the code.
    NotCompiled,
    /// The edit cannot sit behind a run-time switch. Documents may hold it; no language gives it.
    NoSwitch,
    /// One of the policy's exclusions names the mutant.
    Policy,
    /// A comment or an attribute excludes the mutant, and the policy allows such skips.
    InlineSkip,
    /// A call of the `log` crate's macros, or of Elixir's `Logger`.
    Logging,
    /// An event or a span of the `tracing` crate.
    Tracing,
    /// A check that only debug builds make.
    DebugAssert,
    /// A value that a macro among items is given, and that is no part of an item.
    MacroInput,
}

impl Reason {
    /// The name in documents and reports.
    pub fn code(self) -> &'static str {
        self.into()
    }
}
