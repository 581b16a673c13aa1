//! What a document may use beyond the first form of its format.

/// A document names the features that it uses, so that an older reader refuses it by name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Feature {
    Alike,
    Bundle,
    Calls,
    Coverage,
    Equivalent,
    Flaky,
    Leads,
    Nearest,
    Permissions,
    Policy,
    Reuse,
    Skipped,
    StrictScore,
    Traces,
}

impl Feature {
    /// This feature if it is used, and else none.
    pub(crate) fn when(self, is_used: bool) -> Vec<Self> {
        Vec::from_iter(is_used.then_some(self))
    }
}
