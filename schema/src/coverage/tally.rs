//! Hits and totals by dimension.

use std::ops::Index;

use strum::VariantArray;

use crate::{Dimension, Point, Ratio, Sighting};

/// A tally for each dimension. Collect it from any of [`crate::Report::points`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage([Tally; Dimension::VARIANTS.len()]);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub hit: u64,
    pub missed: u64,
    /// Unmeasured or doubtful. While there are any, the dimension has no figure.
    pub unknown: u64,
    /// In no denominator.
    pub excluded: u64,
}

impl Coverage {
    pub(crate) fn add(&mut self, dimension: Dimension, sighting: &Sighting) {
        let tally = &mut self.0[dimension as usize];
        *match sighting {
            _ if sighting.is_hit() => &mut tally.hit,
            _ if sighting.is_unknown() => &mut tally.unknown,
            _ if sighting.is_excluded() => &mut tally.excluded,
            _ => &mut tally.missed,
        } += 1;
    }

    pub fn iter(&self) -> impl Iterator<Item = (Dimension, Tally)> + use<> {
        Dimension::VARIANTS.iter().copied().zip(self.0)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Index<Dimension> for Coverage {
    type Output = Tally;

    fn index(&self, dimension: Dimension) -> &Tally {
        &self.0[dimension as usize]
    }
}

impl<'a> FromIterator<(Point<'a>, &'a Sighting)> for Coverage {
    fn from_iter<I: IntoIterator<Item = (Point<'a>, &'a Sighting)>>(points: I) -> Self {
        let mut coverage = Self::default();
        points.into_iter().for_each(|(point, sighting)| coverage.add(point.dimension, sighting));
        coverage
    }
}

impl Tally {
    /// The denominator.
    pub fn total(&self) -> u64 {
        self.hit + self.missed + self.unknown
    }

    /// `None` when it is not applicable, because the total is 0, or when any point is unknown.
    pub fn ratio(&self) -> Option<Ratio> {
        Ratio::new(self.hit, self.total()).filter(|_| self.unknown == 0)
    }
}
