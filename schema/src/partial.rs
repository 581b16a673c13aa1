//! Verdicts on their way to the reducer.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::coverage::check_sightings;
use crate::limits::MAX_EMBEDDED_BYTES;
use crate::{
    Document, Feature, FieldError, Identities, Kind, Map, Ordinal, PlanId, Shard, Sighting, Verdict,
};

/// The verdicts of a closed, declared set of one shard's attempts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partial {
    /// The tests that were seen not to do the same each time.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub flaky: BTreeSet<String>,
    pub shard: Shard,
    pub split: Split,
    /// One for each point of the shard, or none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<Sighting>,
    /// Sorted. Exactly these attempts have a verdict here.
    pub declared: Vec<Ordinal>,
    /// A whole manifest document, when it is small enough to travel inside. Stores also keep it
    /// beside the partials.
    #[serde(with = "serde_bytes")]
    pub manifest: Option<Vec<u8>>,
    pub verdicts: Vec<(Ordinal, Verdict)>,
    pub identities: Identities,
}

impl Partial {
    /// `manifest_document` is the encoded manifest. Only the partial with a run's first attempt
    /// holds it, so that a run's partials are enough to reduce it, and none repeats it.
    pub fn new(
        identities: Identities,
        shard: Shard,
        split: Split,
        verdicts: BTreeMap<Ordinal, Verdict>,
        manifest_document: &[u8],
    ) -> Self {
        let is_first = verdicts.keys().next().map_or(shard.index() == 1, |it| *it == Ordinal(0));
        let fits = is_first && manifest_document.len() <= MAX_EMBEDDED_BYTES;
        Self {
            flaky: BTreeSet::new(),
            shard,
            split,
            points: Vec::new(),
            declared: verdicts.keys().copied().collect(),
            manifest: fits.then(|| manifest_document.to_vec()),
            verdicts: verdicts.into_iter().collect(),
            identities,
        }
    }

    /// Whether its sightings fit the map, and their witnesses hold.
    pub fn check_points(&self, map: &Map) -> Result<(), FieldError> {
        if self.points.is_empty() {
            return Ok(());
        }
        check_sightings(self.shard.share_of(map.points.iter()), &self.points)
    }
}

impl Document for Partial {
    const KIND: Kind = Kind::Partial;

    fn requires(&self) -> Vec<Feature> {
        [
            Feature::Coverage.when(!self.points.is_empty()),
            Feature::Flaky.when(!self.flaky.is_empty()),
            Verdict::features(self.verdicts.iter().map(|(_, verdict)| *verdict)),
        ]
        .concat()
    }

    fn validate(&self) -> Result<(), FieldError> {
        let Identities { artifact, map, policy, .. } = self.identities;
        let follows = self.identities == Identities::new(artifact, map, policy);
        FieldError::unless(follows, "identities.run", "does not follow from the other identities")?;
        let fits = self.manifest.as_ref().is_none_or(|bytes| bytes.len() <= MAX_EMBEDDED_BYTES);
        FieldError::unless(fits, "manifest", "is too large to travel inside a partial")?;
        let sorted = self.declared.is_sorted_by(|a, b| a < b);
        FieldError::unless(sorted, "declared", "is out of order or repeats an attempt")?;
        let sorted = self.verdicts.is_sorted_by(|a, b| a.0 < b.0);
        FieldError::unless(sorted, "verdicts", "is out of order or repeats an attempt")?;

        let mut judged = self.verdicts.iter().map(|(attempt, _)| attempt);
        if let Some(Ordinal(stray)) = judged.find(|a| self.declared.binary_search(a).is_err()) {
            let problem = format!("holds attempt {stray}, which the partial does not declare");
            return Err(FieldError::new("verdicts", problem));
        }
        let closed = self.verdicts.len() == self.declared.len();
        FieldError::unless(closed, "verdicts", "lacks an attempt that the partial declares")?;
        let own = self.split != Split::Matrix
            || self.declared.iter().all(|&attempt| self.shard.holds_in_matrix(attempt));
        FieldError::unless(own, "declared", "holds an attempt of another shard")
    }
}

/// Who decided which attempts a shard holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    /// The manifest alone: see [`Shard::matrix_attempts`].
    Matrix,
    Plan(PlanId),
}
