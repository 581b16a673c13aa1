//! What a document may use beyond the first form of its format.

/// A document names those that it uses, so that an older reader refuses it by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Alike,
    Coverage,
    Leads,
    Policy,
}

impl Feature {
    const ALL: [Self; 4] = [Self::Alike, Self::Coverage, Self::Leads, Self::Policy];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Alike => "alike",
            Self::Coverage => "coverage",
            Self::Leads => "leads",
            Self::Policy => "policy",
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
