//! Changes of what only Cargo reads, and of what code reads too.

use super::{TRAP, asking, counts, edit, library, run_again, shown};
use crate::support::Scratch;

const MANIFEST: &str = "project/Cargo.toml";

#[track_caller]
fn assert_it_turns(scratch: &Scratch, change: impl Fn(&Scratch)) {
    scratch.mutare("run project").exits(0);
    assert!(shown(scratch, "pick", "false").contains("verdict: survived"));
    change(scratch);
    run_again(scratch, "");
    assert!(shown(scratch, "pick", "false").contains("verdict: killed"));
}

fn raise_the_version(scratch: &Scratch) {
    edit(scratch, MANIFEST, "0.1.0", "0.2.0");
}

#[test]
fn a_release_and_a_new_data_file_leave_nothing_to_measure() {
    let scratch = library(TRAP);
    scratch.write("project/build.rs", "fn main() {}");
    scratch.write("project/.gitignore", "/target");
    scratch.write("project/benches/small.xml", "");
    scratch.mutare("run project").exits(0);
    raise_the_version(&scratch);
    edit(&scratch, MANIFEST, "[package]", "features.unused = []\n[package]\nkeywords = ['more']");
    scratch.write("project/.gitignore", "/target\n/notes");
    scratch.write("project/benches/large.xml", "");
    scratch.write("project/CHANGELOG.md", "");
    let ran = run_again(&scratch, "");
    assert_eq!(counts(&ran).1, 0, "{}", ran.stderr);
}

#[test]
fn a_new_test_file_is_met_only_by_the_mutants_that_it_reaches() {
    let scratch = library(TRAP);
    scratch.mutare("run project").exits(0);
    let test = "#[test] fn falls_back() { assert_eq!(subject::fallback(), 1) }";
    scratch.write("project/tests/more.rs", test);
    let ran = run_again(&scratch, "");
    assert!(shown(&scratch, "far", "false").contains("reused"), "{}", ran.stderr);
    assert!(shown(&scratch, "fallback", "2").contains("verdict: killed"));
}

#[test]
fn a_version_counts_wherever_code_can_learn_it() {
    let conditions = [
        "env!(\"CARGO_PKG_VERSION\") != \"0.1.0\"",
        "std::env::vars().any(|it| it.0 == \"CARGO_PKG_VERSION\" && it.1 != \"0.1.0\")",
        "include_str!(concat!(\"../Cargo.\", \"toml\")).contains(\"0.2.0\")",
        "std::fs::read_to_string([\"Cargo\", \"toml\"].join(\".\")).unwrap().contains(\"0.2.0\")",
        "std::process::Command::new(\"sh\").arg(\"script\").status().unwrap().success()",
    ];
    for condition in conditions {
        let scratch = asking(condition);
        scratch.write("project/script", "test $CARGO_PKG_VERSION != 0.1.0");
        assert_it_turns(&scratch, raise_the_version);
    }
}

#[test]
fn a_version_counts_if_only_a_doctest_can_learn_it() {
    let scratch = library(
        "pub fn pick() -> bool { true } #[cfg(doctest)] #[doc = include_str!(\"../README.md\")] struct Readme;",
    );
    let example = "assert!(subject::pick() || env!(\"CARGO_PKG_VERSION\") == \"0.1.0\");";
    scratch.write("project/README.md", format!("```\n{example}\n```"));
    assert_it_turns(&scratch, raise_the_version);
}

#[test]
fn a_version_counts_if_a_procedural_macro_can_learn_it() {
    let scratch = asking("other::is_new!()");
    let code =
        "#[proc_macro] pub fn is_new(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
        let version = std::env::var(concat!(\"CARGO_\", \"PKG_VERSION\")).unwrap();
        (version != \"0.1.0\").to_string().parse().unwrap()
    }";
    scratch.add_dependency("other", "[lib]\nproc-macro = true", code);
    assert_it_turns(&scratch, raise_the_version);
}

#[test]
fn a_new_file_counts_if_a_procedural_macro_can_list_it() {
    let scratch = asking("other::has_more!()");
    let code =
        "#[proc_macro] pub fn has_more(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
        (std::fs::read_dir(\"data\").unwrap().count() > 1).to_string().parse().unwrap()
    }";
    scratch.add_dependency("other", "[lib]\nproc-macro = true", code);
    scratch.write("project/data/one", "");
    assert_it_turns(&scratch, |it| {
        it.write("project/data/other", "");
        edit(it, "project/src/lib.rs", "pub fn pick", "\npub fn pick");
    });
}

#[test]
fn a_feature_of_a_dependency_counts() {
    let scratch = asking("other::is_loud()");
    scratch.add_dependency(
        "other",
        "[features]\nloud = []",
        "pub fn is_loud() -> bool { cfg!(feature = \"loud\") }",
    );
    assert_it_turns(&scratch, |it| {
        edit(it, MANIFEST, "[package]", "dependencies.other.features = ['loud']\n[package]")
    });
}

#[test]
fn what_a_build_script_writes_among_the_sources_counts() {
    let scratch = asking("std::fs::read(\"made\").unwrap() == b\"2\"");
    let script = "fn main() {
        std::fs::write(\"made\", std::fs::read_dir(\"data\").unwrap().count().to_string()).unwrap();
    }";
    scratch.write("project/build.rs", script);
    scratch.write("project/data/one", "");
    assert_it_turns(&scratch, |it| it.write("project/data/other", ""));
}
