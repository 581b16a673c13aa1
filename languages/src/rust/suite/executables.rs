//! Unit and integration tests.

use std::collections::BTreeSet;
use std::sync::Arc;

use cargo_metadata::Artifact;
use mutare_sandbox::Lane;

use super::recording::Call;
use super::{Expectation, Folder, Test, Ways};
use crate::LanguageError;
use crate::rust::builder::Build;
use crate::rust::workspace::manifest_table;
use crate::rust::{paths, tool};

/// One group for each executable that has a test, in the order of their names.
pub(super) fn groups(
    calls: Vec<Call>,
    build: &Build,
    lane: &mut Lane,
) -> Result<Vec<Ways>, LanguageError> {
    let mut labelled = Vec::new();
    for call in calls {
        let is_called =
            |built: &&Artifact| built.executable.as_ref().is_some_and(|path| *path == call.program);
        let built = build.test_executables.iter().find(is_called);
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

    let mut groups = Vec::new();
    for (file, built, call) in &labelled {
        let is_shared = labelled.iter().filter(|(other, ..)| other == file).count() > 1;
        let label = if is_shared {
            format!("{file} in {}/{}", call.package(), built.target.name)
        } else {
            file.clone()
        };
        groups.extend(ways(&label, built, call, lane)?);
    }
    Ok(groups)
}

fn ways(
    label: &str,
    built: &Artifact,
    call: &Arc<Call>,
    lane: &mut Lane,
) -> Result<Option<Ways>, LanguageError> {
    let test = |name: &str, arguments: &[&str], folder| Test {
        name: format!("{label}: {name}"),
        calls: vec![Arc::clone(call)],
        arguments: arguments.iter().map(ToString::to_string).collect(),
        expectation: Expectation::Success,
        folder,
    };
    let as_cargo_does = vec![test("all tests together", &[], Folder::OfTheBuild)];
    if !has_the_standard_harness(built)? {
        return Ok(Some(vec![vec![test("main", &[], Folder::OfTheJob)], as_cargo_does]));
    }
    let ignored = list(call, &["--ignored"], lane)?;
    let each: Vec<Test> = list(call, &[], lane)?
        .difference(&ignored)
        .map(|name| test(name, &["--exact", name, "--test-threads=1"], Folder::OfTheJob))
        .collect();
    // One thread first, because the order of the tests is then always the same.
    let in_order = vec![test("all tests in order", &["--test-threads=1"], Folder::OfTheBuild)];
    Ok((!each.is_empty()).then(|| vec![each, in_order, as_cargo_does]))
}

fn list(call: &Call, filter: &[&str], lane: &mut Lane) -> Result<BTreeSet<String>, LanguageError> {
    let listing = tool::succeed(
        lane,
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
