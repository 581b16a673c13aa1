//! What a policy wants, and what it leaves out.

use crate::samples::{manifest, path};
use crate::{
    Budgets, ChangedLines, Exclusion, Filter, Glob, InlineSkip, Measure, Policy, Reason, Wildcard,
};

fn glob(text: &str) -> Glob {
    Glob::try_from(text.to_owned()).unwrap()
}

#[test]
fn an_exclusion_names_the_mutants_that_agree_with_all_of_its_keys() {
    let mut manifest = manifest(2);
    let [named, other] = [0, 1].map(|at| manifest.map.mutants[at].clone());
    let all = Exclusion {
        id: Some(named.id.short()),
        item: Some(Wildcard("*_0000000".into())),
        path: Some(glob("src")),
        operator: Some("relational".into()),
        ..Exclusion::default()
    };
    for one_differs in [
        Exclusion { id: Some(other.id.short()), ..all.clone() },
        Exclusion { item: Some(Wildcard("other".into())), ..all.clone() },
        Exclusion { path: Some(glob("tests")), ..all.clone() },
        Exclusion { operator: Some("integer".into()), ..all.clone() },
    ] {
        assert!(!one_differs.covers(&named), "{one_differs:?}");
        manifest.policy.exclusions.push(one_differs);
    }
    manifest.policy.exclusions.push(all);
    assert_eq!([named, other].map(|it| manifest.excludes(&it)), [Some(Reason::Policy), None]);
}

#[test]
fn an_inline_skip_names_the_mutants_that_start_in_it() {
    let mut manifest = manifest(4);
    let mutants = manifest.map.mutants.clone();
    let skip =
        |file, start, end| InlineSkip { end, file: path(file), line: 1, note: "".into(), start };
    let [second, third] = [mutants[1].start, mutants[2].start];
    manifest.map.skips = vec![
        skip("a.rs", 0, 999),
        skip("src/lib.rs", 0, 1),
        skip("src/lib.rs", second, third),
        skip("z.rs", 0, 999),
    ];
    let reasons: Vec<_> = mutants.iter().map(|it| manifest.excludes(it)).collect();
    assert_eq!(reasons, [None, Some(Reason::InlineSkip), None, None]);
    assert!(!manifest.map.skips[0].covers(&mutants[0]));
}

#[test]
fn a_filter_allows_what_it_lists_unless_that_is_excepted() {
    for (only, except, allowed) in [
        (vec![], vec![], [true, true, true]),
        (vec![0, 1], vec![], [true, true, false]),
        (vec![], vec![0, 1], [false, false, true]),
        (vec![0, 1], vec![1], [true, false, false]),
    ] {
        let filter = Filter { only, except };
        assert_eq!([0, 1, 2].map(|one| filter.allows(|it| *it == one)), allowed, "{filter:?}");
        assert_eq!(filter.is_empty(), allowed == [true; 3]);
    }
}

#[test]
fn a_diff_or_a_retry_is_a_scope_and_a_filter_of_files_only_narrows() {
    let whole = Policy::default;
    for (policy, is_scoped, is_narrowed) in [
        (whole(), false, false),
        (Policy { files: ["a".into()].into(), ..whole() }, false, true),
        (Policy { exclude: ["a".into()].into(), ..whole() }, false, true),
        (Policy { only: Some([].into()), ..whole() }, true, true),
        (Policy { lines: Some(ChangedLines::default()), ..whole() }, true, true),
    ] {
        assert_eq!((policy.is_scoped(), policy.is_narrowed()), (is_scoped, is_narrowed));
    }
}

#[test]
fn a_glob_is_known_by_its_text() {
    assert_eq!(glob("src/*.rs"), glob("src/*.rs"));
    assert_ne!(glob("src"), glob("src/"));
    assert_eq!(format!("{:?} {}", glob("a/"), glob("b/").as_str()), r#""a/" b/"#);
    assert_eq!(serde_json::to_string(&glob("./a")).unwrap(), r#""./a""#);
    assert!(
        Glob::try_from("a[".to_owned()).unwrap_err().to_string().starts_with("`a[` is not a glob")
    );
}

#[test]
fn a_test_is_named_with_or_without_its_file() {
    let names = |pattern: &str| Wildcard(pattern.into()).names_test("tests/net.rs: retries");
    assert_eq!(
        ["retries", "tests/net.rs: *", "net.rs", " retries"].map(names),
        [true, true, false, false]
    );
    assert!(Wildcard("says: hello".into()).names_test("test/a.exs: says: hello"));
}

/// They are part of every run's identity, so changing one makes all reports incomparable.
#[test]
fn the_default_budgets_are_those_that_the_manual_gives() {
    let Budgets { step_factor, min_steps, time_factor, min_seconds, memory_mib } =
        Budgets::default();
    assert_eq!(
        [step_factor, min_steps, time_factor, min_seconds, memory_mib],
        [32, 262_144, 30, 5, 2048]
    );
}

#[test]
fn measures_have_the_names_of_their_settings() {
    let names = Vec::from_iter(Measure::all().map(|measure| measure.to_string())).join(" ");
    assert_eq!(
        names,
        "score no_coverage functions statements arms decisions conditions mcdc calls traps"
    );
}
