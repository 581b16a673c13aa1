//! The boundaries that ARCHITECTURE.md draws between crates and modules.

use std::collections::BTreeSet;
use std::path::Path;

use syn::visit::{self, Visit};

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

#[test]
fn no_modules_import_each_other() {
    for folder in ALLOWED.iter().map(|(folder, _)| *folder).chain([".", "bench"]) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("src");
        let mut imports = Imports::default();
        for file in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
            let inside = file.path().strip_prefix(&source).unwrap().to_str().unwrap();
            if let Some(module) = inside.strip_suffix(".rs") {
                let names = module.split('/').filter(|it| !["mod", "lib", "main"].contains(it));
                imports.read(names, &std::fs::read_to_string(file.path()).unwrap());
            }
        }
        assert_eq!(imports.in_circles(), [""; 0], "in {folder}");
    }
}

#[test]
fn a_circle_through_a_child_module_is_found() {
    let mut imports = Imports::default();
    imports.read(["a"], "use crate::{b::B, c};");
    imports.read(["b", "inner"], "fn f() { super::super::a::g() }");
    imports.read(["c"], "mod tests { use crate::a::A; }");
    assert_eq!(imports.in_circles(), ["a -> b", "b -> a"]);
}

/// Which modules name their siblings. A module's children count as part of it.
#[derive(Default)]
struct Imports {
    module: Vec<String>,
    used: Vec<String>,
    edges: BTreeSet<(String, String)>,
}

impl Imports {
    fn read<'a>(&mut self, module: impl IntoIterator<Item = &'a str>, code: &str) {
        self.module = module.into_iter().map(str::to_owned).collect();
        self.visit_file(&syn::parse_file(code).unwrap());
    }

    fn add(&mut self, path: Vec<String>) {
        let is_a_test = |name: &String| ["tests", "samples", "fuzzing"].contains(&name.as_str());
        if !["crate", "super"].contains(&path[0].as_str()) || self.module.iter().any(is_a_test) {
            return;
        }
        let mut named = self.module.clone();
        for name in path {
            match name.as_str() {
                "crate" => named.clear(),
                "super" => drop(named.pop()),
                _ => named.push(name),
            }
        }
        if let Some(last) = self.module.iter().zip(&named).position(|(ours, its)| ours != its) {
            self.edges.insert((self.module[..=last].join("::"), named[..=last].join("::")));
        }
    }

    fn in_circles(mut self) -> Vec<String> {
        loop {
            let all = self.edges.clone();
            let (from, to): (BTreeSet<_>, BTreeSet<_>) = all.iter().cloned().unzip();
            self.edges.retain(|(user, used)| to.contains(user) && from.contains(used));
            if self.edges == all {
                return all.iter().map(|(user, used)| format!("{user} -> {used}")).collect();
            }
        }
    }
}

impl Visit<'_> for Imports {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.module.pop();
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_use_path(&mut self, path: &syn::UsePath) {
        self.used.push(path.ident.to_string());
        self.add(self.used.clone());
        visit::visit_use_path(self, path);
        self.used.pop();
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        self.add([&self.used[..], &[name.ident.to_string()]].concat());
    }
}
