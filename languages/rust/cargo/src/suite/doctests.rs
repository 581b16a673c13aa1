//! Doctests, matched to their names through rustdoc's report of their failures.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mutare_language::LanguageError;
use mutare_rust_harness::{Call, Expectation, Test, WorkingDir};
use mutare_sandbox::Timer;

use super::Ways;
use crate::wrappers::RECORDED;

/// `report` comes from a run in which each doctest printed the name of its record and failed.
pub(super) fn groups(
    mut calls: BTreeMap<String, Call>,
    report: &str,
) -> Result<Vec<Ways>, LanguageError> {
    let mut tests = BTreeMap::<_, Vec<_>>::new();
    for failure in report.split("\n---- ").skip(1) {
        let Some((name, output)) = failure.split_once(" stdout ----\n") else { continue };
        let output = output.split("\nfailures:\n").next().unwrap_or(output);
        // Some versions of rustdoc quote what a merged doctest printed.
        let record = output
            .split_once(RECORDED)
            .and_then(|it| it.1.split(|it: char| !it.is_alphanumeric()).next());
        let record = record.filter(|it| calls.contains_key(*it));
        let record =
            record.ok_or_else(|| LanguageError::Red(format!("{name}\n{}", output.trim_end())))?;
        if !expects_a_panic(name) {
            let call = calls.remove(record).map(Arc::new);
            tests.entry((name.to_owned(), false)).or_default().extend(call);
        }
    }
    // rustdoc names these only if they are merged, and otherwise takes their failure for a pass.
    for call in calls.into_values() {
        let name = format!("the doctests of {} that should panic", call.package());
        tests.entry((name, true)).or_default().push(Arc::new(call));
    }

    let groups = tests.into_iter().map(|((name, should_panic), calls)| {
        let expectation = if should_panic { Expectation::Panic } else { Expectation::Success };
        let way = |name, folder| {
            vec![Test {
                name,
                calls: calls.clone(),
                arguments: Vec::new(),
                expectation,
                folder,
                timer: Timer::Fixed,
            }]
        };
        vec![
            way(name.clone(), WorkingDir::OfTheJob),
            way(format!("{name}, where it was built"), WorkingDir::OfTheBuild),
        ]
    });
    Ok(groups.collect())
}

/// The doctests that the report does not call ignored.
pub(super) fn names(report: &str) -> BTreeSet<String> {
    let results = report.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
    let tried = results.filter(|(_, result)| !result.starts_with("ignored"));
    tried.map(|(name, _)| name.to_owned()).collect()
}

fn expects_a_panic(name: &str) -> bool {
    name.ends_with(" - should panic")
}
