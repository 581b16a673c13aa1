//! `--since`.

use super::{commit, distinct, edit, git, items, mutants, repository};
use crate::support::Scratch;

const LIB: &str = "project/src/lib.rs";

/// `topic`, which is checked out, changed `double`. After it left, `main` changed `small`.
fn diverged() -> Scratch {
    let scratch = repository("project");
    git(&scratch, "project", "branch topic");
    edit(&scratch, LIB, "n < 10", "n < 11");
    commit(&scratch, "project");
    git(&scratch, "project", "switch topic");
    edit(&scratch, LIB, "n + n", "n * 2");
    commit(&scratch, "project");
    scratch
}

#[test]
fn changes_count_from_the_merge_base_be_they_committed_or_not_or_untracked() {
    let scratch = diverged();
    // None of the user's settings for `git diff` matters.
    for setting in ["diff.noprefix true", "diff.external false", "color.ui always"] {
        git(&scratch, "project", &format!("config {setting}"));
    }
    assert_eq!(items(&scratch, "project --since main"), "double");
    assert_eq!(items(&scratch, "project --since HEAD"), "");
    edit(&scratch, LIB, "n == 3\n}", "n == 4\n}\nmod fresh;");
    scratch.write("project/src/fresh.rs", "pub fn fresh() -> bool { true }");
    let before = scratch.files("project");
    assert_eq!(items(&scratch, "project/src --since main"), "double fresh unused");
    assert_eq!(scratch.files("project"), before);
}

#[test]
fn a_scoped_run_gives_one_report_from_git_from_a_diff_and_from_a_worker_without_either() {
    let scratch = diverged();
    let ran = scratch.mutare("run project --since main --min-score 100").exits(0);
    ran.prints("Only 1 changed line in 1 file, not the whole project");
    let report = scratch.report("mutare.out");
    assert_eq!(distinct(&report, "item"), "double");
    assert!(mutants(&report).any(|mutant| mutant["verdict"] == "killed"));
    assert_eq!(report["scope"]["lines"][0]["ranges"], serde_json::json!([[5, 5]]));

    scratch.write("project/pr.diff", git(&scratch, "project", "diff main..."));
    scratch.mutare("plan project --in-diff project/pr.diff --min-score 100 --store s").exits(0);
    std::fs::remove_dir_all(scratch.path("project/.git")).unwrap();
    scratch.mutare("work project --store s").exits(0);
    scratch.reduce("s --out reduced").exits(0);
    scratch.assert_same_report("mutare.out", "reduced");
}

#[test]
fn a_shallow_clone_is_refused_unless_it_reaches_the_merge_base() {
    let scratch = diverged();
    let origin = format!("file://{}", scratch.path("project").display());
    git(&scratch, ".", &format!("clone --depth 1 {origin} clone"));
    let since = "clone --since origin/main";
    scratch
        .mutare(&format!("list {since}"))
        .exits(2)
        .says("no commit `origin/main`")
        .says("shallow");
    git(&scratch, "clone", "fetch --depth 1 origin main:refs/remotes/origin/main");
    scratch.mutare(&format!("list {since}")).exits(2).says("fetch-depth: 0");
    git(&scratch, "clone", "fetch --depth 2 origin topic main");
    assert_eq!(items(&scratch, since), "double");
}

#[test]
fn what_git_cannot_compare_is_refused() {
    let scratch = repository("project");
    scratch.mutare("list project --since typo").exits(2).says("no commit `typo`");
    scratch.mutare("list project --since=--all").exits(2).says("no commit `--all`");
    git(&scratch, "project", "checkout --orphan other");
    scratch.write("project/other", "");
    commit(&scratch, "project");
    scratch.mutare("list project --since main").exits(2).says("no history in common");

    std::fs::remove_dir_all(scratch.path("project/.git")).unwrap();
    scratch.mutare("list project --since main").exits(2).says("needs git");
    scratch.write(".gitignore", "/project\n/cache\n");
    git(&scratch, ".", "init");
    commit(&scratch, ".");
    scratch.mutare("list project --since HEAD").exits(2).says("ignores the whole project");
}

#[test]
fn changes_inside_a_submodule_count_and_all_of_it_does_in_a_diff_that_hides_them() {
    let scratch = repository("project");
    scratch.write("inner/mod.rs", "pub fn old() -> bool { true }\n");
    git(&scratch, "inner", "init");
    commit(&scratch, "inner");
    git(&scratch, "project", "-c protocol.file.allow=always submodule add ../inner src/inner");
    edit(&scratch, LIB, "#[test]", "mod inner;\n#[test]");
    commit(&scratch, "project");
    edit(&scratch, "project/src/inner/mod.rs", "\n", "\npub fn new() -> bool { false }\n");
    assert_eq!(items(&scratch, "project --since HEAD"), "new");
    scratch.write("change.diff", git(&scratch, "project", "diff"));
    assert_eq!(items(&scratch, "project --in-diff change.diff"), "new old");
    git(&scratch, "project/src/inner", "config diff.external true");
    assert_eq!(items(&scratch, "project --since HEAD"), "new");

    edit(&scratch, "project/src/inner/mod.rs", "\n", "\nmod fresh;\n");
    scratch.write("project/src/inner/fresh.rs", "pub fn fresh() -> bool { true }");
    assert_eq!(items(&scratch, "project --since HEAD"), "fresh new");
}
