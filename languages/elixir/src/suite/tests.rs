//! What the records of a probe select.

use mutare_schema::Ordinal;

use super::protocol::Test;
use super::records::RecordReader;
use super::vm::StartLog;
use crate::apps::App;
use crate::tests::survey;

/// Apps `a` to `d`, with one mutant and one test each. `b` needs `a`, and `c` needs `b`.
fn umbrella(is_known: bool) -> (RecordReader, Vec<String>) {
    let names = ["a", "b", "c", "d"];
    let catalog = survey(&names.map(|name| (name, "def f, do: true"))).unwrap();
    let app = |(name, needed): (&str, &str)| App {
        name: name.into(),
        folder: name.into(),
        needs: (is_known || name != "d").then(|| [needed.to_owned()].into()),
    };
    let apps: Vec<_> = names.into_iter().zip(["logger", "a", "b", "logger"]).map(app).collect();
    let test =
        |it: &str| Test { app: it.into(), file: it.into(), module: it.into(), name: it.into() };
    let mut reader = RecordReader::new(&catalog, &apps);
    reader.read_start(
        &StartLog { tests: names.map(test).into(), ..StartLog::default() },
        Default::default(),
    );
    (reader, catalog.keys.iter().map(ToString::to_string).collect())
}

/// What a run of `test` with these records reached, and the tests that `mutant` then selects.
fn read(
    reader: &RecordReader,
    test: &str,
    records: &[&str],
    mutant: u32,
) -> (Option<Vec<Ordinal>>, String) {
    let trace = reader.read_test(test, &Vec::from_iter(records.iter().map(ToString::to_string)));
    let list = mutare_language::TestList { scopes: reader.scopes(), ..Default::default() };
    let is_selected = |test: &&str| list.selecting(test, &trace.shared).any(|it| it.0 == mutant);
    let selected = ["a", "b", "c", "d"].into_iter().filter(is_selected).collect();
    (trace.reached, selected)
}

#[test]
fn an_unowned_hit_selects_the_dependents_or_in_doubt_every_app() {
    for (is_known, expected) in [(true, "bc"), (false, "abcd")] {
        let (reader, keys) = umbrella(is_known);
        let read = read(&reader, "b", &[&keys[1], "", &keys[1]], 1);
        assert_eq!(read, (Some(vec![Ordinal(1)]), expected.into()));
    }
}

#[test]
fn an_empty_record_selects_nothing_and_a_damaged_one_everything() {
    let (reader, keys) = umbrella(true);
    assert_eq!(read(&reader, "a", &["", "", ""], 3), (Some(vec![]), String::new()));

    let torn = format!("{},", keys[0]);
    // As large as the key of a point.
    let huge = u64::MAX.to_string();
    let unknown = [[&torn, "", ""], ["", "x", ""], ["", "", "7"], [&huge, "", ""]];
    for record in [&[][..], &["", ""]].into_iter().chain(unknown.iter().map(|it| &it[..])) {
        assert_eq!(read(&reader, "a", record, 3), (None, "abcd".into()), "{record:?}");
    }
}
