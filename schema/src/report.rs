//! The reduction of all partials.

use serde::{Deserialize, Serialize};

use crate::{Document, FieldError, Identities, Kind, Manifest, Mutant, Ratio, Verdict};

/// The one authority on a run. Every other format is a view of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub totals: Totals,
    pub complete: bool,
    pub manifest: Manifest,
    /// One for each mutant of the map, in its order. A missing attempt is unmeasured.
    pub verdicts: Vec<Verdict>,
    pub identities: Identities,
}

impl Report {
    pub fn new(manifest: Manifest, verdicts: Vec<Verdict>) -> Self {
        Self::with_identities(manifest.identities(), manifest, verdicts)
    }

    /// For a caller that has hashed the manifest already.
    pub fn with_identities(
        identities: Identities,
        manifest: Manifest,
        verdicts: Vec<Verdict>,
    ) -> Self {
        let totals = Totals::of(&verdicts);
        Self { totals, complete: totals.unmeasured == 0, manifest, verdicts, identities }
    }

    pub fn mutants(&self) -> impl Iterator<Item = (&Mutant, Verdict)> + Clone {
        self.manifest.map.mutants.iter().zip(self.verdicts.iter().copied())
    }

    /// Whether identities, totals and `complete` agree with the content. Decoding demands it.
    pub fn check(&self) -> Result<(), FieldError> {
        self.manifest.validate()?;
        let one_each = self.verdicts.len() == self.manifest.map.mutants.len();
        FieldError::unless(one_each, "verdicts", "does not have one entry for each mutant")?;
        let follows = self.identities == self.manifest.identities();
        FieldError::unless(follows, "identities", "does not agree with the manifest")?;
        let follows = self.totals == Totals::of(&self.verdicts);
        FieldError::unless(follows, "totals", "does not agree with the verdicts")?;
        let follows = self.complete == (self.totals.unmeasured == 0);
        FieldError::unless(follows, "complete", "does not agree with the verdicts")
    }
}

impl Document for Report {
    const KIND: Kind = Kind::Report;

    fn validate(&self) -> Result<(), FieldError> {
        self.check()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub killed: u64,
    pub excluded: u64,
    pub survived: u64,
    pub unviable: u64,
    pub unmeasured: u64,
    pub no_coverage: u64,
}

impl Totals {
    pub fn of(verdicts: &[Verdict]) -> Self {
        let mut totals = Self::default();
        verdicts.iter().for_each(|&verdict| totals.add(verdict));
        totals
    }

    pub fn add(&mut self, verdict: Verdict) {
        *match verdict {
            Verdict::Killed => &mut self.killed,
            Verdict::Survived => &mut self.survived,
            Verdict::NoCoverage => &mut self.no_coverage,
            Verdict::Unviable => &mut self.unviable,
            Verdict::Excluded(_) => &mut self.excluded,
            Verdict::Unmeasured => &mut self.unmeasured,
        } += 1;
    }

    pub fn sum(&self) -> u64 {
        let Self { killed, excluded, survived, unviable, unmeasured, no_coverage } = *self;
        [killed, excluded, survived, unviable, unmeasured, no_coverage]
            .into_iter()
            .fold(0, u64::saturating_add)
    }

    /// Killed over killed and survived. `None` means not applicable, which is never 100%.
    pub fn score(&self) -> Option<Ratio> {
        Ratio::new(self.killed, self.killed.checked_add(self.survived)?)
    }
}
