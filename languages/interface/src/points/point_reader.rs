//! What probes recorded, read as sightings.

use std::collections::HashSet;

use mutare_schema::Sighting;

use super::{Cell, FunctionPoints};

/// Where a build records a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CellSource {
    /// Under this number, which means something only to the language.
    Recorded(u64),
    /// As `Recorded`, but it is also reached unseen, so that only a hit proves anything.
    Partly(u64),
    NotCompiled,
    NotInstrumented,
}

#[derive(Default)]
pub struct PointReader {
    /// In the order of the map, each with one wire for each of its cells.
    files: Vec<(Vec<FunctionPoints>, Vec<CellSource>)>,
}

impl PointReader {
    pub fn add_file(&mut self, found: &[FunctionPoints], wires: Vec<CellSource>) {
        self.files.push((found.to_vec(), wires));
    }

    pub fn cells(&self) -> usize {
        self.files.iter().map(|(_, wires)| wires.len()).sum()
    }

    /// Each record holds the cells that one run hit, or is `None` if that run cannot be trusted.
    pub fn sightings<'a>(
        &self,
        records: impl Iterator<Item = Option<&'a [u64]>> + Clone,
    ) -> Vec<Sighting> {
        let is_in_doubt = records.clone().any(|record| record.is_none());
        let hits: HashSet<u64> = records.flatten().flatten().copied().collect();

        let mut sightings = Vec::new();
        for (found, wires) in &self.files {
            let seen = |cell: Cell| match wires[cell.0 as usize] {
                CellSource::Recorded(at) | CellSource::Partly(at) if hits.contains(&at) => {
                    Sighting::Hit
                }
                CellSource::Recorded(_) => Sighting::Missed,
                CellSource::NotCompiled => Sighting::NotCompiled,
                CellSource::Partly(_) | CellSource::NotInstrumented => Sighting::NotInstrumented,
            };
            sightings.extend(found.iter().flat_map(|found| found.sightings(&seen)));
        }
        if is_in_doubt && sightings.contains(&Sighting::Missed) {
            tracing::warn!(
                "a test varies or its probe record is damaged, so coverage that was not seen has no figure"
            );
            let missed = sightings.iter_mut().filter(|it| **it == Sighting::Missed);
            missed.for_each(|it| *it = Sighting::Doubtful);
        }
        sightings
    }
}
