//! The union of what partials saw of the points.

use mutare_schema::{Map, Partial, PointIndex, Shard, Sighting};

pub(crate) struct Points {
    index: PointIndex,
    /// One for each point of the map.
    pub(crate) sightings: Vec<Sighting>,
}

impl Points {
    pub(crate) fn unite(map: &Map, partials: &[&Partial]) -> Self {
        let index = map.point_index();
        let mut sightings = vec![Sighting::Unmeasured; map.point_count()];
        for partial in partials {
            for (seen, position) in partial.points.iter().zip(index.of_shard(partial.shard)) {
                if *seen > sightings[position] {
                    sightings[position] = seen.clone();
                }
            }
        }
        Self { index, sightings }
    }

    /// For each point of the shard, whether a partial holds it.
    pub(crate) fn held(&self, shard: Shard) -> impl Iterator<Item = bool> {
        self.index.of_shard(shard).map(|position| self.sightings[position] != Sighting::Unmeasured)
    }

    pub(crate) fn missing(&self) -> usize {
        self.held(Shard::WHOLE).filter(|is_held| !is_held).count()
    }
}
