//! Which tests a hit selects, by the process that made it.

use std::collections::{BTreeSet, HashMap};

use mutare_schema::{Ordinal, Sighting};

use super::vm::Test;
use crate::elixir::apps::{App, dependents};
use crate::elixir::points;
use crate::elixir::survey::{Catalog, Key};
use crate::points::Observer;

pub(super) struct Reach {
    apps: Vec<App>,
    by_key: HashMap<Key, Ordinal>,
    /// For each mutant, the position of its app.
    owners: Vec<usize>,
    /// The app and file of each test, and of each file.
    homes: HashMap<String, (String, String)>,
    at_start: BTreeSet<Ordinal>,
    by_file: HashMap<String, BTreeSet<Ordinal>>,
    by_app: HashMap<String, BTreeSet<Ordinal>>,
    /// Once a record is damaged, anything may have been reached by anything.
    is_in_doubt: bool,
    pub(super) observer: Observer,
    /// What the start reached, points included.
    start_records: Vec<String>,
}

impl Reach {
    pub(super) fn new(catalog: &Catalog, apps: &[App]) -> Self {
        if let Some(app) = apps.iter().find(|app| app.needs.is_none() && apps.len() > 1) {
            tracing::warn!(
                "Mix cannot say what {} depends on, so code that no test owns selects the tests of \
                 the whole umbrella",
                app.name
            );
        }
        Self {
            apps: apps.to_vec(),
            by_key: catalog.by_key.clone(),
            owners: catalog.map.ordinals().map(|mutant| catalog.locate(mutant).0.app).collect(),
            homes: HashMap::new(),
            at_start: BTreeSet::new(),
            by_file: HashMap::new(),
            by_app: HashMap::new(),
            is_in_doubt: false,
            observer: Observer::default(),
            start_records: Vec::new(),
        }
    }

    pub(super) fn learn_start(&mut self, tests: &[Test], hits: &[(String, String)]) {
        for Test { app, file, name, .. } in tests {
            self.homes.extend([name, file].map(|it| (it.clone(), (app.clone(), file.clone()))));
        }
        for (app, record) in hits {
            let reached = self.read(record).unwrap_or_else(|| {
                tracing::warn!("the record of the start is damaged, so every mutant gets a new VM");
                self.everything()
            });
            self.select_suites(app, &reached);
            self.start_records.push(record.to_owned());
            self.at_start.extend(reached);
        }
    }

    /// All that the test's run reached, or `None` if a record is damaged.
    pub(super) fn learn(&mut self, test: &str, records: &[String]) -> Option<Vec<Ordinal>> {
        let tiers: Option<Vec<_>> = records.iter().map(|record| self.read(record)).collect();
        self.observer.note(test, points::keys(records));
        let Some([own, of_file, unowned]) = tiers.as_deref() else {
            self.is_in_doubt = true;
            return None;
        };
        let (app, file) = self.homes.get(test)?.clone();
        self.by_file.entry(file).or_default().extend(of_file);
        self.select_suites(&app, unowned);
        let all: BTreeSet<_> = own.iter().chain(of_file).chain(unowned).copied().collect();
        Some(all.into_iter().collect())
    }

    pub(super) fn shared(&self, test: &str) -> Vec<Ordinal> {
        let Some((app, file)) = self.homes.get(test).filter(|_| !self.is_in_doubt) else {
            return self.everything();
        };
        let selected = [self.by_file.get(file), self.by_app.get(app)];
        selected.into_iter().flatten().flatten().copied().collect()
    }

    pub(super) fn sightings(&self, tests: &[&str]) -> Vec<Sighting> {
        let at_start = points::keys(&self.start_records).filter(|_| !self.is_in_doubt);
        self.observer.sightings(tests, at_start.as_deref())
    }

    pub(super) fn knows(&self, test: &str) -> bool {
        self.homes.contains_key(test)
    }

    pub(super) fn is_reached_at_start(&self, mutant: Ordinal) -> bool {
        self.at_start.contains(&mutant)
    }

    /// The suites of the mutant's app, of its dependents and of the app where it was seen.
    fn select_suites(&mut self, seen_in: &str, mutants: &[Ordinal]) {
        for same_app in
            mutants.chunk_by(|one, other| self.owners[one.index()] == self.owners[other.index()])
        {
            let mut apps = dependents(&self.apps, self.owners[same_app[0].index()]);
            apps.insert(seen_in);
            // An app without tests must still start, and any test shows whether it does.
            if !self.homes.values().any(|(app, _)| apps.contains(app.as_str())) {
                apps.extend(self.apps.iter().map(|app| app.name.as_str()));
            }
            apps.into_iter()
                .for_each(|app| self.by_app.entry(app.into()).or_default().extend(same_app));
        }
    }

    fn read(&self, record: &str) -> Option<Vec<Ordinal>> {
        let keys = points::keys(&[record])?.into_iter().filter(|&key| !points::is_a_point(key));
        let mutants = keys.map(|key| self.by_key.get(&key).copied());
        Some(mutants.collect::<Option<BTreeSet<_>>>()?.into_iter().collect())
    }

    fn everything(&self) -> Vec<Ordinal> {
        (0..self.owners.len() as u32).map(Ordinal).collect()
    }
}
