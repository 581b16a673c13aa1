//! The profile that Cargo gives each crate, from whichever manifest, configuration or variable.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use mutare_language::{LanguageError, tool};
use mutare_sandbox::ProcessGroup;
use mutare_schema::Digest;
use serde_json::Value;

/// What can change what a program does, or how deep its stack goes.
const SETTINGS: [&str; 6] =
    ["opt_level", "debug_assertions", "overflow_checks", "panic", "lto", "codegen_backend"];

/// One line, which is equal for equal builds. `cargo_test` has the run's packages and profile.
pub(super) fn describe(
    mut cargo_test: Command,
    process_group: &mut ProcessGroup,
) -> Result<String, LanguageError> {
    // Cargo has no stable way to tell this without building.
    cargo_test.args(["-Zunstable-options", "--unit-graph"]).env("RUSTC_BOOTSTRAP", "1");
    let graph = tool::succeed(process_group, &mut cargo_test, |said| {
        // Cargo has one exit code for every failure.
        match said.contains("contain") && said.contains("feature") || said.contains("profile `") {
            true => LanguageError::BadProject(said),
            false => LanguageError::Broken(said),
        }
    })?;
    let graph: Value = serde_json::from_str(&graph).map_err(|error| LanguageError::Tool {
        tool: "cargo test --unit-graph".to_owned(),
        output: error.to_string(),
    })?;
    let units = graph["units"].as_array().map_or(&[][..], Vec::as_slice);
    let mut crates = BTreeMap::<_, BTreeSet<_>>::new();
    for unit in units.iter().filter(|unit| unit["mode"] != "run-custom-build") {
        crates.entry(settings(unit)).or_default().insert(unit["target"]["name"].to_string());
    }
    let roots = graph["roots"].as_array().into_iter().flatten();
    let roots = roots.filter_map(|root| units.get(root.as_u64()? as usize));
    let of_tests: BTreeSet<_> = roots.filter(|unit| unit["mode"] == "test").map(settings).collect();
    let all = Digest::of_content(format!("{crates:?}").as_bytes()).short();
    Ok(format!("{} (all crates: {all})", Vec::from_iter(of_tests).join("; ")))
}

fn settings(unit: &Value) -> String {
    let given =
        SETTINGS.iter().map(|name| (name, &unit["profile"][name])).filter(|(_, it)| !it.is_null());
    Vec::from_iter(given.map(|(name, value)| format!("{name}={value}").replace('"', ""))).join(" ")
}
