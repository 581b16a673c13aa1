//! Names that follow from content. Each kind is hashed under a domain of its own.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Digest, DigestError, RelPath, canonical};

const MAP_DOMAIN: &str = "mutare 1 map";

macro_rules! identity {
    ($(#[$doc:meta])* $name:ident, $domain:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(Digest);

        impl $name {
            pub(crate) fn of(content: &impl Serialize) -> Self {
                Self(canonical::hash($domain, content))
            }

            pub fn as_bytes(&self) -> &[u8; 32] {
                self.0.as_bytes()
            }

            /// The first 12 hex digits.
            pub fn short(&self) -> String {
                self.0.short()
            }

            /// `prefix` is in lower-case hex.
            pub fn starts_with(&self, prefix: &str) -> bool {
                blake3::Hash::from(*self.as_bytes()).to_hex().starts_with(prefix)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = DigestError;

            fn from_str(text: &str) -> Result<Self, DigestError> {
                text.parse().map(Self)
            }
        }
    };
}

identity!(ArtifactId, "mutare 1 artifact");
identity!(MapId, MAP_DOMAIN);
identity!(PolicyId, "mutare 1 policy");
identity!(PlanId, "mutare 1 plan");
identity!(
    /// Artifact, map and policy, but not how the work is split.
    RunId,
    "mutare 1 run"
);
identity!(
    /// Holds no position, so it survives edits elsewhere in the file.
    MutantId,
    "mutare 1 mutant"
);
identity!(
    /// One mutant in one run. A retry is the same attempt.
    AttemptId,
    "mutare 1 attempt"
);

impl MapId {
    pub(crate) fn of_encoded(map: &[u8]) -> Self {
        Self(canonical::hash_bytes(MAP_DOMAIN, map))
    }
}

impl MutantId {
    /// `occurrence` tells apart the mutants that agree in everything else.
    pub fn new(
        file: &RelPath,
        item: &str,
        operator: &str,
        original: &str,
        replacement: &str,
        occurrence: u32,
    ) -> Self {
        Self::of(&(file, item, operator, original, replacement, occurrence))
    }
}

impl AttemptId {
    pub fn new(run: RunId, mutant: MutantId) -> Self {
        Self::of(&(run, mutant))
    }
}

/// A run and the three things that it is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identities {
    pub map: MapId,
    pub run: RunId,
    pub policy: PolicyId,
    pub artifact: ArtifactId,
}

impl Identities {
    pub(crate) fn new(artifact: ArtifactId, map: MapId, policy: PolicyId) -> Self {
        Self { map, run: RunId::of(&(artifact, map, policy)), policy, artifact }
    }

    /// The names of the fields that differ, not counting the run, which follows from them.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        let fields = [
            ("artifact", self.artifact != other.artifact),
            ("map", self.map != other.map),
            ("policy", self.policy != other.policy),
        ];
        fields.into_iter().filter_map(|(name, differs)| differs.then_some(name)).collect()
    }
}
