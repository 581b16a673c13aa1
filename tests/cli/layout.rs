//! The boundaries that ARCHITECTURE.md draws between the crates.

use std::path::Path;

/// Each crate's folder, with all the crates of this workspace that it may depend on.
const ALLOWED: &[(&str, &str)] = &[
    ("schema", ""),
    ("reducer", "schema"),
    ("store", "schema"),
    ("sandbox", "schema"),
    ("languages/interface", "schema sandbox"),
    ("languages/edits", "schema sandbox language"),
    ("languages/rust/harness", "schema sandbox language"),
    ("languages/rust/instrument", "schema sandbox language rust-harness"),
    ("languages/rust/cargo", "schema sandbox language edits rust-harness rust-instrument"),
    ("languages/elixir", "schema sandbox language edits"),
    ("languages/text", "schema sandbox language edits"),
    ("checkout", "schema sandbox language"),
    ("runner", "schema store sandbox language"),
    ("coordinator", "schema store sandbox language checkout runner"),
    ("worker", "schema store sandbox language checkout runner"),
];

fn manifest(folder: &str) -> toml::Table {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("Cargo.toml");
    std::fs::read_to_string(path).unwrap().parse().unwrap()
}

#[test]
fn no_crate_depends_on_one_that_it_must_not_know() {
    let workspace = &manifest(".")["workspace"]["dependencies"];
    for folder in workspace.as_table().unwrap().values().filter_map(|it| it.get("path")?.as_str()) {
        let (_, allowed) = ALLOWED.iter().find(|(name, _)| *name == folder).expect(folder);
        let dependencies = &manifest(folder)["dependencies"];
        for name in
            dependencies.as_table().unwrap().keys().filter_map(|it| it.strip_prefix("mutare-"))
        {
            assert!(allowed.split(' ').any(|it| it == name), "{folder} depends on {name}");
        }
    }
}
