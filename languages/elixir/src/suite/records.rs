//! Turns a VM's records into traces. The process that made a hit decides which tests it selects.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use mutare_language::{Isolation, SharedHits, TestScope, Trace};
use mutare_schema::{Digest, Ordinal};

use super::early::EarlyMutants;
use super::protocol::{FileHits, Test};
use super::vm::StartLog;
use crate::apps::{App, dependents};
use crate::survey::{Catalog, Key};

pub(super) struct RecordReader {
    apps: Vec<App>,
    by_key: HashMap<Key, Ordinal>,
    /// The keys of each file's points, sorted.
    points: Vec<Range<Key>>,
    /// For each mutant, the position of its app.
    owners: Vec<usize>,
    /// The app and file of each test, and of each file.
    places: HashMap<String, (String, String)>,
}

impl RecordReader {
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
        }
    }

    /// Also learns where each test is.
    pub(super) fn read_start(
        &mut self,
        started: &StartLog,
        isolation: Isolation,
    ) -> (Trace, EarlyMutants) {
        for Test { app, file, name, .. } in &started.tests {
            self.places.extend([name, file].map(|it| (it.clone(), (app.clone(), file.clone()))));
        }
        let (mut trace, mut early) = (Trace::empty(), EarlyMutants::default());
        let of_apps = started.hits.iter().map(|(app, record)| (app, record, None));
        let of_files = started
            .files
            .iter()
            .map(|FileHits { app, file, bytes, record }| (app, record, Some((file, *bytes))));
        for (app, record, file) in of_apps.chain(of_files) {
            let reached = self.mutants(record).unwrap_or_else(|| {
                tracing::warn!("the record of the start is damaged, so every mutant gets a new VM");
                early.reached.extend(self.everything());
                self.everything()
            });
            match file {
                // Only a second compile in a warm VM shows that no other file is affected.
                Some((file, _)) if isolation != Isolation::EveryMutant => {
                    trace.shared.entry(TestScope::File(file.clone())).or_default().extend(&reached)
                }
                _ => self.select_apps(app, &reached, &mut trace.shared),
            }
            trace.cells =
                trace.cells.zip(self.keys(&[record])).map(|(old, new)| [old, new].concat());
            match file {
                Some((file, bytes)) => drop(early.files.insert(file.clone(), (bytes, reached))),
                None => early.reached.extend(reached),
            }
        }
        (trace, early)
    }

    /// `records` are of the test's own processes, of its file's, and of all others.
    pub(super) fn read_test(&self, test: &str, records: &[String]) -> Trace {
        // What other processes do meanwhile depends on their timers, so the digest leaves them out.
        let own = records.get(..1).and_then(|own| self.keys(own)).map(BTreeSet::from_iter);
        let bytes = own.map(|keys| Vec::from_iter(keys.into_iter().flat_map(Key::to_le_bytes)));
        let mut trace =
            Trace { digest: bytes.as_deref().map(Digest::of_content), ..Trace::default() };
        let tiers: Option<Vec<_>> = records.iter().map(|record| self.mutants(record)).collect();
        let (Some([own, of_file, unowned]), Some((app, file))) =
            (tiers.as_deref(), self.places.get(test))
        else {
            // Anything may have been reached by anything.
            trace.shared.insert(TestScope::All, self.everything());
            return trace;
        };
        trace.shared.insert(TestScope::File(file.clone()), of_file.clone());
        self.select_apps(app, unowned, &mut trace.shared);
        let reached = Some(Vec::from_iter(&(own | of_file) | unowned));
        Trace { reached, cells: self.keys(records), ..trace }
    }

    pub(super) fn scopes(&self) -> BTreeMap<String, Vec<TestScope>> {
        let scopes = |(app, file)| vec![TestScope::App(app), TestScope::File(file)];
        self.places.iter().map(|(test, place)| (test.clone(), scopes(place.clone()))).collect()
    }

    /// `None` if there is no such test.
    pub(super) fn file_of(&self, test: &str) -> Option<&str> {
        self.places.get(test).map(|(_, file)| file.as_str())
    }

    /// Selects the tests of each mutant's app, of its dependents and of the app where it was seen.
    fn select_apps(&self, seen_in: &str, mutants: &BTreeSet<Ordinal>, shared: &mut SharedHits) {
        let owner = |mutant: &Ordinal| self.owners[mutant.index()];
        let mutants = Vec::from_iter(mutants.iter().copied());
        for same_app in mutants.chunk_by(|one, other| owner(one) == owner(other)) {
            let mut apps = dependents(&self.apps, owner(&same_app[0]));
            apps.insert(seen_in);
            // An app without tests must still start, and any test shows whether it does.
            if !self.places.values().any(|(app, _)| apps.contains(app.as_str())) {
                apps.extend(self.apps.iter().map(|app| app.name.as_str()));
            }
            for app in apps {
                shared.entry(TestScope::App(app.into())).or_default().extend(same_app);
            }
        }
    }

    fn mutants(&self, record: &str) -> Option<BTreeSet<Ordinal>> {
        Some(self.keys(&[record])?.iter().filter_map(|key| self.by_key.get(key)).copied().collect())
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

    fn everything(&self) -> BTreeSet<Ordinal> {
        (0..self.owners.len() as u32).map(Ordinal).collect()
    }
}
