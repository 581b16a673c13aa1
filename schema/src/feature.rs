//! What a document may use beyond the first form of its format.

/// A document names those that it uses, so that an older reader refuses it by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Alike,
    Coverage,
    Flaky,
    Leads,
    Permissions,
    Policy,
    Skipped,
    StrictScore,
    Traces,
}

impl Feature {
    const ALL: [Self; 9] = [
        Self::Alike,
        Self::Coverage,
        Self::Flaky,
        Self::Leads,
        Self::Permissions,
        Self::Policy,
        Self::Skipped,
        Self::StrictScore,
        Self::Traces,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Alike => "alike",
            Self::Coverage => "coverage",
            Self::Flaky => "flaky",
            Self::Leads => "leads",
            Self::Permissions => "permissions",
            Self::Policy => "policy",
            Self::Skipped => "skipped",
            Self::StrictScore => "strict_score",
            Self::Traces => "traces",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|feature| feature.name() == name)
    }

    /// This feature if it is used, and else none.
    pub(crate) fn when(self, is_used: bool) -> Vec<Self> {
        Vec::from_iter(is_used.then_some(self))
    }
}
