//! Which tests a hit selects, by the process that made it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use mutare_language::points::PointReader;
use mutare_schema::{Digest, Ordinal, ProbedTest, Sighting};

use super::protocol::{FileHits, Test};
use super::vm::Started;
use crate::apps::{App, dependents};
use crate::survey::{Catalog, Key};

pub(super) struct HitRouter {
    apps: Vec<App>,
    by_key: HashMap<Key, Ordinal>,
    /// The keys of each file's points, sorted.
    points: Vec<Range<Key>>,
    /// For each mutant, the position of its app.
    owners: Vec<usize>,
    /// The app and file of each test, and of each file.
    places: HashMap<String, (String, String)>,
    at_start: BTreeSet<Ordinal>,
    /// For each test file that can be compiled again: its size, and what compiling it reaches.
    while_compiling: HashMap<String, (u64, BTreeSet<Ordinal>)>,
    by_file: HashMap<String, BTreeSet<Ordinal>>,
    by_app: HashMap<String, BTreeSet<Ordinal>>,
    /// Once a record is damaged, anything may have been reached by anything.
    is_in_doubt: bool,
    pub(super) point_reader: PointReader,
    /// What the start reached, points included.
    start_records: Vec<String>,
}

impl HitRouter {
    pub(super) fn new(catalog: &Catalog, apps: &[App]) -> Self {
        if let Some(app) = apps.iter().find(|app| app.needs.is_none() && apps.len() > 1) {
            tracing::warn!(
                "Mix cannot say what {} depends on, so code that no test owns selects the tests of \
                 the whole umbrella",
                app.name
            );
        }
        let mut points: Vec<_> = catalog.files.iter().map(|file| file.points.keys()).collect();
        points.sort_by_key(|keys| keys.start);
        Self {
            points,
            apps: apps.to_vec(),
            by_key: catalog.by_key.clone(),
            owners: catalog.map.ordinals().map(|mutant| catalog.locate(mutant).0.app).collect(),
            places: HashMap::new(),
            at_start: BTreeSet::new(),
            while_compiling: HashMap::new(),
            by_file: HashMap::new(),
            by_app: HashMap::new(),
            is_in_doubt: false,
            point_reader: PointReader::default(),
            start_records: Vec::new(),
        }
    }

    pub(super) fn learn_start(&mut self, started: &Started) {
        for Test { app, file, name, .. } in &started.tests {
            self.places.extend([name, file].map(|it| (it.clone(), (app.clone(), file.clone()))));
        }
        for (app, record) in &started.hits {
            let reached = self.learn_unowned(app, record);
            self.at_start.extend(reached);
        }
        for FileHits { app, file, bytes, record } in &started.files {
            let reached = self.learn_unowned(app, record);
            self.while_compiling.insert(file.clone(), (*bytes, reached.into_iter().collect()));
        }
    }

    fn learn_unowned(&mut self, app: &str, record: &str) -> Vec<Ordinal> {
        let reached = self.read(record).unwrap_or_else(|| {
            tracing::warn!("the record of the start is damaged, so every mutant gets a new VM");
            self.at_start.extend(self.everything());
            self.everything()
        });
        self.select_suites(app, &reached);
        self.start_records.push(record.to_owned());
        reached
    }

    /// All that the test's run reached, or `None` if a record is damaged.
    pub(super) fn learn(&mut self, test: &str, records: &[String]) -> Option<Vec<Ordinal>> {
        let tiers: Option<Vec<_>> = records.iter().map(|record| self.read(record)).collect();
        self.point_reader.note(test, self.keys(records));
        let Some([own, of_file, unowned]) = tiers.as_deref() else {
            self.is_in_doubt = true;
            return None;
        };
        let (app, file) = self.places.get(test)?.clone();
        self.by_file.entry(file).or_default().extend(of_file);
        self.select_suites(&app, unowned);
        let all: BTreeSet<_> = own.iter().chain(of_file).chain(unowned).copied().collect();
        Some(all.into_iter().collect())
    }

    /// Only of the test's own processes. What others do meanwhile depends on their timers.
    pub(super) fn trace(&self, records: &[String]) -> Option<Digest> {
        let keys = BTreeSet::from_iter(self.keys(records.get(..1)?)?);
        Some(Digest::of_content(&Vec::from_iter(keys.into_iter().flat_map(Key::to_le_bytes))))
    }

    pub(super) fn shared(&self, test: &str) -> Vec<Ordinal> {
        let Some((app, file)) = self.places.get(test).filter(|_| !self.is_in_doubt) else {
            return self.everything();
        };
        let selected = [self.by_file.get(file), self.by_app.get(app)];
        selected.into_iter().flatten().flatten().copied().collect()
    }

    pub(super) fn sightings(&self, tests: &[&ProbedTest]) -> Vec<Sighting> {
        let at_start = self.keys(&self.start_records).filter(|_| !self.is_in_doubt);
        self.point_reader.sightings(tests, at_start.as_deref())
    }

    pub(super) fn knows(&self, test: &str) -> bool {
        self.places.contains_key(test)
    }

    pub(super) fn is_reached_at_start(&self, mutant: Ordinal) -> bool {
        self.at_start.contains(&mutant)
    }

    pub(super) fn is_reached_compiling(&self, mutant: Ordinal) -> bool {
        self.while_compiling.values().any(|(_, reached)| reached.contains(&mutant))
    }

    /// The test's file and its size, if compiling that reaches the mutant.
    pub(super) fn file_to_compile(&self, test: &str, mutant: Ordinal) -> Option<(String, u64)> {
        let (_, file) = self.places.get(test)?;
        let (bytes, reached) = self.while_compiling.get(file)?;
        reached.contains(&mutant).then(|| (file.clone(), *bytes))
    }

    /// From now on, what compiling the test's file reaches counts as reached at the start.
    pub(super) fn distrust_file_of(&mut self, test: &str) {
        let Some((_, file)) = self.places.get(test) else { return };
        if let Some((_, reached)) = self.while_compiling.remove(file) {
            tracing::info!(
                "{file} cannot be compiled twice in one VM, so its mutants get their own"
            );
            self.at_start.extend(reached);
        }
    }

    /// The suites of the mutant's app, of its dependents and of the app where it was seen.
    fn select_suites(&mut self, seen_in: &str, mutants: &[Ordinal]) {
        for same_app in
            mutants.chunk_by(|one, other| self.owners[one.index()] == self.owners[other.index()])
        {
            let mut apps = dependents(&self.apps, self.owners[same_app[0].index()]);
            apps.insert(seen_in);
            // An app without tests must still start, and any test shows whether it does.
            if !self.places.values().any(|(app, _)| apps.contains(app.as_str())) {
                apps.extend(self.apps.iter().map(|app| app.name.as_str()));
            }
            apps.into_iter()
                .for_each(|app| self.by_app.entry(app.into()).or_default().extend(same_app));
        }
    }

    fn read(&self, record: &str) -> Option<Vec<Ordinal>> {
        let mutants = self.keys(&[record])?.into_iter().filter_map(|key| self.by_key.get(&key));
        Some(mutants.copied().collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// `None` if a record holds anything but the keys of mutants and points.
    fn keys(&self, records: &[impl AsRef<str>]) -> Option<Vec<Key>> {
        let is_known = |key: &Key| {
            let file = self.points.get(self.points.partition_point(|keys| keys.end <= *key));
            self.by_key.contains_key(key) || file.is_some_and(|keys| keys.contains(key))
        };
        let filled = records.iter().map(AsRef::as_ref).filter(|record| !record.is_empty());
        filled.flat_map(|it| it.split(',')).map(|key| key.parse().ok().filter(is_known)).collect()
    }

    fn everything(&self) -> Vec<Ordinal> {
        (0..self.owners.len() as u32).map(Ordinal).collect()
    }
}
