//! Bad input gets a message that names the cause, its exit code, and an untouched project.

use crate::support::{MUTARE, Ran, Scratch};

const TESTED: &str = "pub fn yes() -> bool { true }\n#[test] fn it() { assert!(yes()); }\n";

#[track_caller]
fn refused(scratch: &Scratch, arguments: &str, code: i32, cause: &str) -> Ran {
    scratch.write("mutare.out/report.json", "an older report");
    let before = scratch.files("project");
    let ran = scratch.mutare(&format!("run project {arguments}")).exits(code).says(cause);
    assert_eq!(scratch.files("project"), before);
    // Only a usage error leaves the last report, which nobody can then take for this run's.
    assert_eq!(scratch.path("mutare.out/report.json").exists(), code == 2);
    ran
}

#[test]
fn a_folder_with_no_manifest() {
    let scratch = Scratch::empty();
    refused(&scratch, "", 2, "cannot open the folder project");
    scratch.write("project/src/lib.rs", TESTED);
    refused(&scratch, "", 2, "no Cargo.toml");
    scratch.write("project/Cargo.toml", "[package");
    refused(&scratch, "", 2, "unclosed table");
}

#[test]
fn a_project_that_does_not_build_shows_its_own_errors() {
    for broken in
        ["pub fn sum(a: u8) -> u8 { if a > 1 { a + missing } else { 0 } }", "use missing::Thing;"]
    {
        let scratch = Scratch::of_library(&format!("{TESTED}{broken}"));
        let ran = refused(&scratch, "", 3, "does not build").says("missing");
        assert!(!ran.stderr.contains("__mutare"), "{}", ran.stderr);
    }
}

#[test]
fn a_red_baseline_shows_the_failure() {
    let scratch = Scratch::of_library(&format!(
        "{TESTED}#[test] fn red() {{ panic!(\"\\x1b[2Jthe cause\") }}"
    ));
    let ran = refused(&scratch, "", 3, "`src/lib.rs: red` fails").says("the cause");
    assert!(!ran.stderr.contains('\x1b'));
}

#[test]
fn a_doctest_that_fails_or_does_not_compile_is_a_red_baseline() {
    for (example, cause) in [
        ("assert!(!subject::yes());", "assertion failed"),
        ("subject::no();", "cannot find function `no`"),
    ] {
        refused(
            &Scratch::of_library(&format!("/// ```\n/// {example}\n/// ```\n{TESTED}")),
            "",
            3,
            cause,
        )
        .says("(line 1)");
    }
}

#[test]
fn a_project_with_no_test_that_runs() {
    let scratch =
        Scratch::of_library("pub fn yes() -> bool { true }\n#[test] #[ignore] fn it() {}");
    refused(&scratch, "", 3, "no tests");
}

#[test]
fn an_ignored_file_that_the_build_needs_is_named_and_can_be_included() {
    let scratch =
        Scratch::of_library(&format!("{TESTED}pub const KEY: &str = include_str!(\"key.txt\");"));
    scratch.write("project/src/key.txt", "key");
    scratch.write("project/.gitignore", "*.txt\n");
    refused(&scratch, "", 3, "include = [\"src/key.txt\"]");
    scratch.write("project/mutare.toml", "\u{feff}include = [\"src/key.txt\"]\r\n");
    scratch.mutare("run project").exits(0);
}

#[test]
fn a_file_outside_the_project_can_be_included() {
    let reads = "#[test] fn reads() { std::fs::read(\"../README.md\").unwrap(); }";
    let scratch = Scratch::of_library(&format!("{TESTED}{reads}"));
    scratch.write("README.md", "A project.");
    refused(&scratch, "", 3, "none from outside the project");
    scratch.write("project/mutare.toml", "include = [\"../README.md\"]");
    scratch.mutare("run project").exits(0);
}

#[test]
fn filters_that_leave_nothing() {
    let scratch = Scratch::of_library(TESTED);
    refused(
        &scratch,
        "--file src/lib.rs --file src/typo.rs",
        2,
        "`src/typo.rs` matches no source file",
    );
    refused(&scratch, "--exclude *.rs", 2, "the filters leave none");
    refused(&scratch, "--file src/[", 2, "src/[");
}

#[test]
fn a_source_file_that_does_not_parse() {
    let scratch = Scratch::of_library("mod inner;");
    for (source, place) in [
        (b"fn f() {\n    let = 1;\n}".to_vec(), "src/inner.rs:2:9"),
        (b"fn f() {\n    \"open\n}".to_vec(), "src/inner.rs:2:5"),
        (b"// \xff".to_vec(), "invalid utf-8"),
        (
            format!("const A: u8 = {}1{};", "(".repeat(9000), ")".repeat(9000)).into_bytes(),
            "nest deeper",
        ),
    ] {
        scratch.write("project/src/inner.rs", source);
        refused(&scratch, "", 3, place);
    }
    scratch.mutare("list project --exclude inner.rs").exits(0);
}

#[test]
fn a_sandbox_that_is_not_mutares_is_left_alone() {
    let scratch = Scratch::of_library(TESTED);
    scratch.write("mine/precious.txt", "precious");
    let before = scratch.files("mine");
    refused(&scratch, "--sandbox mine", 2, "mine");
    assert_eq!(scratch.files("mine"), before);
    refused(&scratch, "--sandbox project/box", 2, "inside");
}

#[test]
fn settings_and_options_that_make_no_sense() {
    let scratch = Scratch::of_library(TESTED);
    scratch.mutare("run project --shard 0/8").exits(2).says("from 1");
    for score in ["101", "-1", "abc"] {
        scratch.mutare(&format!("run project --min-score {score}")).exits(2).says(score);
    }
    scratch.mutare("run project --out project").exits(2).says("folders of their own");
    scratch.mutare("run project/Cargo.toml").exits(2).says("is a file, where");
    refused(&scratch, "--features absent", 2, "absent");
    refused(&scratch, "--profile absent", 2, "absent");
    refused(&scratch, "--config absent.toml", 2, "absent.toml");
    scratch.write("project/mutare.toml", "\n[budgets]\nsteps = 5\n");
    refused(&scratch, "", 2, "unknown field `steps`").says("line 3");
}

#[test]
fn a_usage_error_of_any_command_leaves_the_last_report_and_its_views() {
    let scratch = Scratch::of_library(TESTED);
    scratch.mutare("show 3fa9").exits(2).says("`mutare run` writes one");
    scratch.mutare("run project --store store --format html").exits(0);
    let before = scratch.files("mutare.out");
    for mistake in [
        "run project --since typo",
        "run project --store ftp://typo",
        "run project -- typo",
        "run project --only-survivors --features typo",
        "run project --out mutare.out/report.json/typo",
        "reduce typo",
        "reduce store --source typo",
    ] {
        scratch.mutare(mistake).exits(2);
        assert!(scratch.files("mutare.out") == before, "`{mistake}` changed the output");
    }
    for unset in
        ["show", "run --out", "run --sandbox", "run --config", "list", "reduce store --source"]
    {
        let ran = Ran::from(scratch.command(MUTARE, unset).arg("").output().unwrap()).exits(2);
        ran.says(if unset == "show" { "a value is required" } else { "the path is empty" });
    }
}
