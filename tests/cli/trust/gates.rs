//! A gate cannot pass on what was not measured.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;

use super::{FEE, append, python, totals};
use crate::elixir::small;
use crate::policy::{commit, git};
use crate::support::{MUTARE, MUTARE_REDUCE, Ran, Scratch};
use crate::tools;

const UNTESTED: &str = "pub fn refund(paid: u32) -> u32 { paid / 2 }\n";

fn repository(code: &str) -> Scratch {
    let scratch = Scratch::of_library(code);
    git(&scratch, "project", "init --initial-branch main");
    commit(&scratch, "project");
    scratch
}

#[test]
fn a_minimum_score_also_limits_what_no_test_reaches() {
    let scratch = repository(FEE);
    append(&scratch, "project/src/lib.rs", UNTESTED);
    let above = "no coverage of 100% is above the maximum of 20%";
    scratch.mutare("run project --since main --min-score 80").exits(1).prints(above);
    scratch.mutare("run project --since main --min-score 80 --max-no-coverage 100").exits(0);
    scratch.mutare("run project --since main --shard 1/1 --store store").exits(0);
    scratch.reduce("store --min-score 80").exits(1).prints(above);
    scratch.reduce("store --min-score 80 --max-no-coverage 100").exits(0);
    scratch.reduce("store --max-no-coverage 99").exits(1);
    for (settings, code) in [
        ("thresholds.score = 80", 1),
        ("thresholds = { score = 80, no_coverage = 50 }", 0),
        ("groups.all = { paths = ['src'], thresholds.score = 80 }", 1),
    ] {
        scratch.write("project/mutare.toml", settings);
        scratch.mutare("run project").exits(code);
    }
}

#[test]
fn a_threshold_that_could_not_be_measured_fails() {
    let noticing =
        "pub fn yes() -> bool { true && column!() == 32 }\n#[test] fn t() { assert!(yes()) }";
    let mut projects = vec![Scratch::of_library(noticing)];
    projects[0].write("project/mutare.toml", "");
    projects
        .extend(tools::find("python3").map(|_| python("LIMIT = 1\n", "assert subject.LIMIT == 1")));
    for scratch in projects {
        append(&scratch, "project/mutare.toml", "thresholds.functions = 100");
        scratch.mutare("run project").exits(1).prints("this run cannot measure it");
    }
}

#[test]
fn source_that_is_skipped_is_in_the_report_and_fails_the_gate_until_it_is_excluded() {
    let Some(_) = tools::find("python3") else { return };
    let scratch = python("LIMIT = 1\n", "assert subject.LIMIT == 1");
    scratch.write("project/latin_subject.py", b"# coding: latin-1\nNAME = 'caf\xe9'\n");
    scratch.write("project/ignored_subject.py", "A = 1\n");
    scratch.write("project/.gitignore", "ignored_*\n");
    std::fs::write(scratch.path("project").join(OsStr::from_bytes(b"\xe9_subject.py")), "")
        .unwrap();
    scratch.write("elsewhere/module.py", "A = 1\n");
    symlink(scratch.path("elsewhere/module.py"), scratch.path("project/linked_subject.py"))
        .unwrap();
    scratch.mutare("run project").exits(0).prints("latin_subject.py is not UTF-8");
    let skipped = json!([
        {"file": "ignored_subject.py", "reason": "ignored"},
        {"file": "latin_subject.py", "reason": "not_utf8"},
        {"file": "linked_subject.py", "reason": "behind_link"},
        {"file": "\u{fffd}_subject.py", "reason": "not_utf8"},
    ]);
    assert_eq!(scratch.report("mutare.out")["skipped"], skipped);
    scratch.mutare("audit mutare.out project").exits(0).prints("identical");
    scratch.mutare("run project --min-score 100").exits(1).prints("is ignored by git");
    scratch.mutare("run project --min-score 100 --exclude *_subject.py").exits(0);
}

#[test]
fn a_module_behind_a_link_is_measured_and_an_ignored_one_is_listed() {
    let scratch = repository(&format!("{FEE}pub mod linked;\n#[cfg(any())] mod local;\n"));
    scratch.write("project/shared/mod.rs", UNTESTED);
    symlink("../shared", scratch.path("project/src/linked")).unwrap();
    for options in ["--file src", "--since main"] {
        scratch
            .mutare(&format!("run project {options} --min-score 100"))
            .exits(1)
            .prints("shared/mod.rs");
        assert!(totals(&scratch).ends_with("5 no_coverage"), "{}", totals(&scratch));
    }
    scratch.write("project/src/local.rs", UNTESTED);
    scratch.write("project/.gitignore", "local.rs");
    scratch.mutare("run project --min-score 0").exits(1).prints("src/local.rs is ignored by git");
}

#[test]
fn a_diff_of_a_member_that_is_not_selected_names_it_and_fails_the_gate() {
    let scratch = Scratch::of_library(FEE);
    append(&scratch, "project/Cargo.toml", "[workspace]\nmembers = ['core']\n");
    scratch.write("project/core/Cargo.toml", "[package]\nname = 'logic'\nedition = '2021'\n");
    scratch.write("project/core/src/lib.rs", "");
    git(&scratch, "project", "init --initial-branch main");
    commit(&scratch, "project");
    scratch.write("project/core/src/lib.rs", "// Only a comment.\n");
    scratch.mutare("run project --since main --min-score 100").exits(0);
    scratch.write("project/core/src/lib.rs", UNTESTED);
    scratch
        .mutare("run project --since main --min-score 100")
        .exits(1)
        .prints("the package `logic`");
}

#[test]
fn a_diff_of_an_app_that_is_not_selected_fails_the_gate_too() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small("def yes, do: true", "assert Subject.yes()");
    std::fs::create_dir_all(scratch.path("umbrella/apps")).unwrap();
    std::fs::rename(scratch.path("project"), scratch.path("umbrella/apps/subject")).unwrap();
    let project = |name, settings| {
        format!("defmodule {name} do\nuse Mix.Project\ndef project, do: [{settings}]\nend")
    };
    scratch.write("umbrella/mix.exs", project("U", "apps_path: \"apps\""));
    scratch.write("umbrella/apps/other/mix.exs", project("O", "app: :other, version: \"0.1.0\""));
    git(&scratch, "umbrella", "init --initial-branch main");
    commit(&scratch, "umbrella");
    scratch
        .write("umbrella/apps/other/lib/other.ex", "defmodule Other do\ndef no, do: false\nend\n");
    scratch
        .mutare("run umbrella -p subject --since main --min-score 100")
        .exits(1)
        .prints("the package `other`");
}

#[test]
fn a_change_counts_although_git_is_told_to_overlook_it_or_its_parent_does_not_parse() {
    let scratch = Scratch::of_library("mod assumed;\nmod skipped;\n#[cfg(any())] mod broken;\n");
    scratch.write("project/src/broken.rs", "fn f() { let = ; }\npub mod inline { mod child; }");
    let files = ["src/assumed.rs", "src/broken/inline/child.rs", "src/skipped.rs"];
    files.iter().for_each(|file| scratch.write(&format!("project/{file}"), ""));
    git(&scratch, "project", "init --initial-branch main");
    commit(&scratch, "project");
    git(&scratch, "project", "update-index --assume-unchanged src/assumed.rs");
    git(&scratch, "project", "update-index --skip-worktree src/skipped.rs");
    files.iter().for_each(|file| scratch.write(&format!("project/{file}"), UNTESTED));
    let before = scratch.files("project");
    files.iter().fold(scratch.mutare("list project --since main").exits(0), |listed, file| {
        listed.prints(file)
    });
    assert!(scratch.files("project") == before, "the repository was written to");
}

#[test]
fn thresholds_in_a_members_settings_are_refused_from_any_folder() {
    let scratch = Scratch::empty();
    scratch.write("project/Cargo.toml", "[workspace]\nmembers = ['core']\nresolver = '2'");
    scratch.write("project/core/Cargo.toml", "[package]\nname = 'logic'\nedition = '2021'\n");
    scratch.write("project/core/src/lib.rs", FEE);
    scratch.write("project/core/mutare.toml", "thresholds.score = 100");
    for folder in ["project", "project/core"] {
        scratch.mutare(&format!("run {folder}")).exits(2).says("core/mutare.toml is not read");
    }
}

#[test]
fn a_retry_whose_mutants_are_gone_meets_no_minimum() {
    let scratch = Scratch::of_library("pub fn yes() -> bool { true }\n#[test] fn t() { yes(); }");
    scratch.mutare("run project").exits(0);
    scratch
        .write("project/src/lib.rs", "pub fn yes() -> bool { false }\n#[test] fn t() { yes(); }");
    scratch
        .mutare("run project --only-survivors --min-score 100")
        .exits(1)
        .prints("no mutant to retry");
}

#[test]
fn the_reducer_in_a_checkout_of_a_newer_commit_refuses_the_older_run() {
    let scratch = repository(FEE);
    scratch.mutare("run project --shard 1/1 --store store").exits(0);
    let reduce = || {
        let mut command = scratch.command(MUTARE_REDUCE, "../store --min-score 100");
        Ran::from(command.current_dir(scratch.path("project")).output().unwrap())
    };
    scratch.write("project/downloaded/notes.rs", "");
    reduce().exits(0);
    commit(&scratch, "project");
    reduce().exits(5).says("downloaded/notes.rs was not measured");
    append(&scratch, "project/src/lib.rs", UNTESTED);
    reduce().exits(5).says("src/lib.rs has other content");
}

#[test]
fn the_pull_request_example_judges_by_the_policy_of_the_base() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("ci-examples/github-pull-request.yml");
    let example = std::fs::read_to_string(example).unwrap();
    let (_, step) =
        example.split_once("BASE: origin/${{ github.base_ref }}\n        run:").unwrap();
    let script = step.split("\n      - ").next().unwrap().trim_start_matches([' ', '|']);
    let scratch = Scratch::of_library(FEE);
    scratch.write("project/mutare.toml", "thresholds.score = 95");
    git(&scratch, "project", "init --initial-branch main");
    commit(&scratch, "project");
    let change = "pub fn is_low(n: u32) -> bool { n + 3 < 10 }\n#[test] fn low() { assert!(is_low(6) && !is_low(7) && !is_low(99)) }\n\
                  pub fn weak() -> bool { true }\n#[test] fn calls() { weak(); }\n";
    append(&scratch, "project/src/lib.rs", change);
    let folders = [Path::new(MUTARE).parent().unwrap().to_owned()];
    let inherited = std::env::var_os("PATH").unwrap();
    let path =
        std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    for settings in ["thresholds.score = 95", "[[exclusions]]\nitem = 'weak'\nreason = 'mine'"] {
        scratch.write("project/mutare.toml", settings);
        let mut step = scratch.command("bash", "-e -c");
        step.arg(script)
            .current_dir(scratch.path("project"))
            .env("PATH", &path)
            .env("BASE", "main");
        let temporary = tempfile::tempdir().unwrap();
        Ran::from(step.env("RUNNER_TEMP", temporary.path()).output().unwrap())
            .exits(1)
            .prints("below the minimum of 95%");
    }
}

#[test]
fn a_diff_of_a_local_dependency_that_is_no_member_fails_the_gate() {
    let scratch = Scratch::of_library(FEE);
    let package = |name: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    let needs = |name: &str| format!("[dependencies]\n{name} = {{ path = '{name}' }}\n");
    scratch.write("project/Cargo.toml", package("top") + &needs("near"));
    scratch.write("project/near/Cargo.toml", package("near") + &needs("far"));
    scratch.write("project/near/far/Cargo.toml", package("far") + "[lib]\npath = 'far.rs'\n");
    scratch.write("project/near/src/lib.rs", "");
    scratch.write("project/near/far/far.rs", "");
    git(&scratch, "project", "init --initial-branch main");
    commit(&scratch, "project");
    scratch.write("project/near/far/far.rs", UNTESTED);
    scratch.mutare("run project --since main --min-score 80").exits(1).prints("the package `far`");
}
