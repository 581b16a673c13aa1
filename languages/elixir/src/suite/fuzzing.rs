//! What must hold for anything that a VM says.

use std::sync::LazyLock;

use mutare_language::samples::Files;
use mutare_schema::{Ordinal, RelPath};

use super::protocol::Event;
use super::records::RecordReader;
use super::vm::StartLog;
use crate::apps::App;
use crate::survey::Catalog;

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let path = RelPath::new("m.ex").expect("it is a plain name");
    let files = Files(&[("m.ex", "def f, do: true\ndef g, do: false")]);
    Catalog::survey(&[(path, Some(0))], &files).expect("it parses")
});

/// A test selects the mutants that its record names. A damaged record selects all.
///
/// No fuzzer could guess a key, so `@` and `&` stand for two mutants' keys, and `$` for a point's.
pub fn conversation(text: &str) {
    let catalog = &*CATALOG;
    let points = catalog.files[0].points.keys();
    let aliases = [('@', catalog.keys[0]), ('&', catalog.keys[1]), ('$', points.start)];
    let text =
        aliases.iter().fold(text.to_owned(), |text, (it, key)| text.replace(*it, &key.to_string()));

    let (mut started, mut answers) = (StartLog::default(), Vec::new());
    for event in text.lines().filter_map(Event::read) {
        match event {
            Event::Started { app, record } => started.hits.push((app, record)),
            Event::Compiled(file) => started.files.push(file),
            Event::Test(test) => started.tests.push(test),
            Event::Done(done) => answers.push(done.hits),
            _ => {}
        }
    }
    let app = App { name: "app".into(), needs: Some([].into()), ..App::default() };
    let mut reader = RecordReader::new(catalog, &[app]);
    reader.read_start(&started, Default::default());
    for (test, records) in started.tests.iter().zip(answers) {
        let fields = records.iter().filter(|it| !it.is_empty()).flat_map(|it| it.split(','));
        let keys: Vec<u64> = fields.map(|field| field.parse().unwrap_or(0)).collect();
        let is_whole = keys.iter().all(|key| catalog.keys.contains(key) || points.contains(key));
        let is_named = |mutant: &Ordinal| keys.contains(&catalog.keys[mutant.index()]);
        let named = catalog.map.ordinals().filter(is_named).collect();
        let trace = reader.read_test(&test.name, &records);
        assert_eq!(trace.reached, is_whole.then_some(named));
        assert!(
            is_whole || trace.shared[&mutare_language::TestScope::All].len() == catalog.keys.len()
        );
    }
}

#[test]
fn no_seed_and_no_splice_of_two_trips_the_reader() {
    mutare_language::samples::with_seeds("records", |bytes, _| {
        conversation(&String::from_utf8_lossy(bytes))
    });
}
