//! Unit and integration tests.

use std::collections::BTreeSet;
use std::sync::Arc;

use cargo_metadata::Artifact;
use mutare_language::{LanguageError, tool};
use mutare_rust_harness::{Call, Expectation, Test, WorkingDir};
use mutare_rust_instrument::paths;
use mutare_sandbox::{ProcessGroup, Timer};

use super::Ways;
use crate::builder::CargoBuild;
use crate::workspace::{Ignored, TestArguments, manifest_table};

const ONE_THREAD: &str = "--test-threads=1";

/// One group for each executable that has a test, in the order of their names. Each filter must
/// match one of these tests, or one of `doctests`.
pub(super) fn groups(
    calls: Vec<Call>,
    build: &CargoBuild,
    chosen: &TestArguments,
    doctests: BTreeSet<String>,
    process_group: &mut ProcessGroup,
) -> Result<Vec<Ways>, LanguageError> {
    let mut labelled = Vec::new();
    for call in calls {
        let is_called =
            |built: &&Artifact| built.executable.as_ref().is_some_and(|path| *path == call.program);
        let built = build.artifacts.test_executables.iter().find(is_called);
        let built = built.ok_or_else(|| LanguageError::Tool {
            tool: "cargo test".to_owned(),
            output: format!("it ran {}, which it did not report building", call.program.display()),
        })?;
        let file = paths::relative(&built.target.src_path, &build.root);
        let file = file.map_or_else(|| built.target.name.clone(), |file| file.to_string());
        labelled.push((file, built, Arc::new(call)));
    }
    labelled.sort_by_key(|(file, built, call)| {
        (file.clone(), call.package(), built.target.name.clone())
    });

    let (mut groups, mut names, mut custom) = (Vec::new(), doctests, Vec::new());
    for (file, built, call) in &labelled {
        let is_shared = labelled.iter().filter(|(other, ..)| other == file).count() > 1;
        let label = if is_shared {
            format!("{file} in {}/{}", call.package(), built.target.name)
        } else {
            file.clone()
        };
        let listed =
            has_the_standard_harness(built)?.then(|| list_chosen(call, chosen, process_group));
        let listed = listed.transpose()?;
        groups.extend(ways(&label, listed.as_ref(), call, chosen));
        custom.extend(listed.is_none().then_some(call));
        names.extend(listed.into_iter().flatten());
    }
    // Last of all, since a harness of the project's own may run its tests when asked for a list.
    for call in custom {
        if chosen.idle_filter(&names).is_some() {
            names.extend(list(call, &chosen.choice(), process_group).unwrap_or_default());
        }
    }
    match chosen.idle_filter(&names) {
        Some(filter) => Err(LanguageError::BadTestArguments(format!(
            "the filter `{filter}` matches no test that would run"
        ))),
        None => Ok(groups),
    }
}

/// `listed` is `None` for an executable without the standard harness.
fn ways(
    label: &str,
    listed: Option<&BTreeSet<String>>,
    call: &Arc<Call>,
    chosen: &TestArguments,
) -> Option<Ways> {
    let test = |name: &str, arguments: Vec<String>, folder| Test {
        name: format!("{label}: {name}"),
        calls: vec![Arc::clone(call)],
        arguments,
        expectation: Expectation::Success,
        folder,
        timer: if listed.is_some() { Timer::FixedAfterTheHarness } else { Timer::Fixed },
    };
    let as_cargo_does = vec![test("all tests together", chosen.words(), WorkingDir::OfTheBuild)];
    let Some(listed) = listed else {
        return Some(vec![vec![test("main", chosen.words(), WorkingDir::OfTheJob)], as_cargo_does]);
    };
    let alone = |name: &String| {
        let words = ["--exact", name, ONE_THREAD].into_iter().chain(chosen.ignored().flag());
        test(name, words.map(str::to_owned).collect(), WorkingDir::OfTheJob)
    };
    let each: Vec<Test> = listed.iter().map(alone).collect();
    // One thread first, because the order of the tests is then always the same.
    let in_order = [chosen.choice(), vec![ONE_THREAD.to_owned()]].concat();
    let in_order = vec![test("all tests in order", in_order, WorkingDir::OfTheBuild)];
    (!each.is_empty()).then(|| vec![each, in_order, as_cargo_does])
}

/// A plain list has the ignored tests too.
fn list_chosen(
    call: &Call,
    chosen: &TestArguments,
    process_group: &mut ProcessGroup,
) -> Result<BTreeSet<String>, LanguageError> {
    let listed = list(call, &chosen.choice(), process_group)?;
    Ok(match chosen.ignored() {
        Ignored::LeftOut => &listed - &list(call, &["--ignored".to_owned()], process_group)?,
        Ignored::Included | Ignored::Only => listed,
    })
}

fn list(
    call: &Call,
    filter: &[String],
    process_group: &mut ProcessGroup,
) -> Result<BTreeSet<String>, LanguageError> {
    let listing = tool::succeed(
        process_group,
        call.command().args(["--list", "--format=terse"]).args(filter),
        LanguageError::Red,
    )?;
    let names = listing
        .lines()
        .filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
    Ok(names.map(str::to_owned).collect())
}

fn has_the_standard_harness(built: &Artifact) -> Result<bool, LanguageError> {
    let (manifest, target) = (manifest_table(&built.manifest_path)?, &built.target);
    let kinds = [
        ("bin", target.is_bin()),
        ("test", target.is_test()),
        ("bench", target.is_bench()),
        ("example", target.is_example()),
    ];
    let declared = match kinds.into_iter().find(|(_, is_its_kind)| *is_its_kind) {
        Some((kind, _)) => manifest.get(kind).and_then(toml::Value::as_array).and_then(|targets| {
            targets.iter().find(|declared| {
                declared.get("name").and_then(toml::Value::as_str) == Some(&target.name)
            })
        }),
        None => manifest.get("lib"),
    };
    Ok(declared.and_then(|declared| declared.get("harness")?.as_bool()).unwrap_or(true))
}
