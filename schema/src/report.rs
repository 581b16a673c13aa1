//! The reduction of all partials.

use serde::{Deserialize, Serialize};

use crate::coverage::check_sightings;
use crate::{
    Coverage, Document, Feature, FieldError, Identities, Kind, Manifest, Mutant, Point, Ratio,
    Sighting, Verdict,
};

/// The one authority on a run. Every other format is a view of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// One for each point of the map, in its order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<Sighting>,
    pub totals: Totals,
    pub complete: bool,
    pub manifest: Manifest,
    /// One for each mutant of the map, in its order. A missing attempt is unmeasured.
    pub verdicts: Vec<Verdict>,
    pub identities: Identities,
}

impl Report {
    /// Any points are unmeasured until [`Report::with_points`].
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
        let points = vec![Sighting::Unmeasured; manifest.map.point_count()];
        Self { points: Vec::new(), totals, complete: false, manifest, verdicts, identities }
            .with_points(points)
    }

    #[must_use]
    pub fn with_points(mut self, points: Vec<Sighting>) -> Self {
        self.points = points;
        Self { complete: self.lacks_nothing(), ..self }
    }

    fn lacks_nothing(&self) -> bool {
        self.totals.unmeasured == 0 && !self.points.contains(&Sighting::Unmeasured)
    }

    /// By file, and within a file by function.
    pub fn points(&self) -> impl Iterator<Item = (Point<'_>, &Sighting)> + Clone {
        self.manifest.map.points().zip(&self.points)
    }

    pub fn coverage(&self) -> Coverage {
        self.points().collect()
    }

    pub fn mutants(&self) -> impl Iterator<Item = (&Mutant, Verdict)> + Clone {
        self.manifest.map.mutants.iter().zip(self.verdicts.iter().copied())
    }

    pub fn with(&self, wanted: Verdict) -> Vec<&Mutant> {
        self.mutants().filter_map(|(it, verdict)| (verdict == wanted).then_some(it)).collect()
    }
}

impl Document for Report {
    const KIND: Kind = Kind::Report;

    fn requires(&self) -> Vec<Feature> {
        [self.manifest.requires(), Verdict::features(self.verdicts.iter().copied())].concat()
    }

    fn validate(&self) -> Result<(), FieldError> {
        self.manifest.validate()?;
        let one_each = self.verdicts.len() == self.manifest.map.mutants.len();
        FieldError::unless(one_each, "verdicts", "does not have one entry for each mutant")?;
        let follows = self.identities == self.manifest.identities();
        FieldError::unless(follows, "identities", "does not agree with the manifest")?;
        let follows = self.totals == Totals::of(&self.verdicts);
        FieldError::unless(follows, "totals", "does not agree with the verdicts")?;
        check_sightings(self.manifest.map.points.iter(), &self.points)?;
        let follows = self.complete == self.lacks_nothing();
        FieldError::unless(follows, "complete", "does not agree with the verdicts")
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

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.killed += other.killed;
        self.excluded += other.excluded;
        self.survived += other.survived;
        self.unviable += other.unviable;
        self.unmeasured += other.unmeasured;
        self.no_coverage += other.no_coverage;
    }
}
