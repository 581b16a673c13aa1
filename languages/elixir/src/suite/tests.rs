//! What the records of a probe select.

use mutare_schema::Ordinal;

use super::protocol::Test;
use super::reach::HitRouter;
use super::vm::Started;
use crate::apps::App;
use crate::tests::survey;

/// Apps `a` to `d`, with one mutant and one test each. `b` needs `a`, and `c` needs `b`.
fn umbrella(is_known: bool) -> (HitRouter, Vec<String>) {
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
    let mut reach = HitRouter::new(&catalog, &apps);
    reach.learn_start(&Started { tests: names.map(test).into(), ..Started::default() });
    (reach, catalog.keys.iter().map(ToString::to_string).collect())
}

fn selected_by(reach: &HitRouter, mutant: u32) -> String {
    let tests = ["a", "b", "c", "d"].into_iter();
    tests.filter(|test| reach.shared(test).contains(&Ordinal(mutant))).collect()
}

#[test]
fn an_unowned_hit_selects_the_dependents_or_in_doubt_every_app() {
    for (is_known, expected) in [(true, "bc"), (false, "abcd")] {
        let (mut reach, keys) = umbrella(is_known);
        let reached = reach.learn("b", &[keys[1].clone(), String::new(), keys[1].clone()]);
        assert_eq!(reached, Some(vec![Ordinal(1)]));
        assert_eq!(selected_by(&reach, 1), expected);
    }
}

#[test]
fn an_empty_record_selects_nothing_and_a_damaged_one_everything() {
    let (mut reach, keys) = umbrella(true);
    assert_eq!(reach.learn("a", &["", "", ""].map(String::from)), Some(vec![]));
    assert_eq!(selected_by(&reach, 3), "");

    let torn = format!("{},", keys[0]);
    // As large as the key of a point.
    let huge = u64::MAX.to_string();
    let unknown = [[&torn, "", ""], ["", "x", ""], ["", "", "7"], [&huge, "", ""]];
    for record in [&[][..], &["", ""]].into_iter().chain(unknown.iter().map(|it| &it[..])) {
        let (mut reach, _) = umbrella(true);
        let record: Vec<_> = record.iter().map(ToString::to_string).collect();
        assert_eq!(reach.learn("a", &record), None, "{record:?}");
        assert_eq!(selected_by(&reach, 3), "abcd");
    }
}
