//! The tests of `cargo nextest run`, each with the arguments and variables that nextest gives it.

use std::sync::Arc;

use camino::Utf8Path;
use mutare_language::{LanguageError, tool};
use mutare_rust_harness::{Call, Expectation, Test, WorkingDir};
use mutare_sandbox::Timer;
use serde_json::Value;

use super::Ways;
use super::executables::{check_filters, labelled};
use super::recording::{Recorded, Recorder};
use crate::builder::{Builder, CargoBuild};

/// Runs the set-up scripts, and no test.
pub(super) fn record(builder: &mut Builder, root: &Utf8Path) -> Result<Recorded, LanguageError> {
    let recorder = Recorder::new(builder, root)?;
    let mut nextest = |subcommand, option| {
        let mut command = recorder.command(builder, &["nextest", subcommand]);
        command.args([option, "--"]).args(builder.selection.test_arguments().choice_for_nextest());
        let captured = builder.run_in_the_tree(&mut command)?;
        match captured.end.is_success() {
            true => Ok(captured.stdout),
            false => Err(LanguageError::Red(tool::text(&captured.stderr))),
        }
    };
    let list: Value =
        serde_json::from_slice(&nextest("list", "--message-format=json")?).unwrap_or_default();
    nextest("run", "--no-tests=pass")?;
    let cases = values(&list["rust-suites"]).flat_map(|suite| values(&suite["testcases"]));
    let listed = cases.filter(|case| case["filter-match"]["status"] == "matches").count();
    let recorded = recorder.read(builder)?;
    if listed != recorded.executables.len() {
        return Err(LanguageError::BadProject(format!(
            "nextest lists {listed} tests, and starts {} through a runner; give each wrapper script `target-runner = \"within-wrapper\"`",
            recorded.executables.len()
        )));
    }
    Ok(recorded)
}

fn values(table: &Value) -> impl Iterator<Item = &Value> {
    table.as_object().into_iter().flat_map(|it| it.values())
}

/// One group for each test, since nextest gives no two a process to share.
pub(super) fn groups(
    calls: Vec<(Call, Vec<String>)>,
    build: &CargoBuild,
    builder: &Builder,
) -> Result<Vec<Ways>, LanguageError> {
    let name = |arguments: &[String]| {
        arguments.iter().skip_while(|it| *it != "--exact").nth(1).cloned().unwrap_or_default()
    };
    let mut tests = labelled(calls, build)?;
    tests.sort_by_cached_key(|it| (it.label.clone(), name(&it.arguments)));
    let names = tests.iter().map(|it| name(&it.arguments)).collect();
    check_filters(builder.selection.test_arguments(), &names)?;
    let groups = tests.iter().map(|it| {
        let way = |suffix, folder| {
            vec![Test {
                name: format!("{}: {}{suffix}", it.label, name(&it.arguments)),
                calls: vec![Arc::clone(&it.call)],
                arguments: it.arguments.clone(),
                expectation: Expectation::Success,
                folder,
                timer: Timer::FixedAfterTheHarness,
            }]
        };
        vec![way("", WorkingDir::OfTheJob), way(", where it was built", WorkingDir::OfTheBuild)]
    });
    Ok(groups.collect())
}

/// nextest limits how many tests of a group run at once. One at a time is within any limit.
pub(super) fn is_in_a_group(test: &Test) -> bool {
    test.calls
        .iter()
        .any(|call| call.variable("NEXTEST_TEST_GROUP").is_some_and(|it| it != "@global"))
}
