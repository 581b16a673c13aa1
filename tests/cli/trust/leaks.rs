//! Nothing secret leaves the machine, and no document gives orders.

use mutare_schema::{Document, LockFile, RelPath, Report};
use serde_json::Value;

use super::{FEE, append, python, totals, with};
use crate::policy::{commit, git};
use crate::support::Scratch;
use crate::tools;

#[test]
fn builds_and_tests_get_no_credential_of_a_store_or_of_ci_unless_the_settings_pass_it() {
    let scratch = Scratch::of_library(&format!(
        r#"{FEE}#[test] fn sees() {{
            assert_eq!(std::env::var("ACTIONS_ID_TOKEN_REQUEST_TOKEN").ok(), None);
            assert_eq!(option_env!("AWS_SECRET_ACCESS_KEY").is_some(), std::fs::exists("mutare.toml").unwrap());
        }}"#
    ));
    let run = || {
        with(
            &scratch,
            &[
                ("AWS_SECRET_ACCESS_KEY", &"dummy-key"),
                ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", &"dummy-token"),
            ],
            "run project",
        )
    };
    run().exits(0).says("do not get ACTIONS_ID_TOKEN_REQUEST_TOKEN");
    scratch.write("project/mutare.toml", "pass_env = ['AWS_SECRET_ACCESS_KEY']");
    run().exits(0);
}

#[test]
fn notes_hold_the_value_of_no_variable() {
    let scratch = Scratch::of_library(
        r#"pub fn yes() -> bool { true }
        #[test] fn t() {
            let [token, url, other] = ["GITHUB_TOKEN", "DATABASE_URL", "ODD_NAME"].map(|it| std::env::var(it).unwrap());
            let (password, field) = (url.split([':', '@']).nth(2), other.split(' ').next());
            assert!(yes(), "careless {token} {url} {other:?} {password:?} {field:?}");
        }"#,
    );
    let variables: [(_, &dyn AsRef<_>); 3] = [
        ("GITHUB_TOKEN", &"dummy-secret-1"),
        ("DATABASE_URL", &"postgres://user:dummy-secret-2@localhost/app"),
        ("ODD_NAME", &"dummy-secret \"3\""),
    ];
    with(&scratch, &variables, "run project --store store").exits(0);
    let stored =
        scratch.files("store").into_values().chain(scratch.files("mutare.out").into_values());
    let stored: String = stored.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
    assert!(stored.contains("careless") && !stored.contains("dummy-secret"));
}

#[test]
fn a_worker_and_an_audit_run_no_command_and_allow_no_write_that_only_a_document_asks_for() {
    let Some(_) = tools::find("python3") else { return };
    let scratch = python("LIMIT = 1\n", "assert subject.LIMIT == 1");
    let settings = String::from_utf8(scratch.read("project/mutare.toml")).unwrap();
    for (theirs, order) in [
        (
            settings.replace("python3 -m", "python3 -B -m"),
            "--test-command 'python3 -B -m unittest'",
        ),
        (format!("{settings}build_command = 'true'"), "--build-command true"),
        (format!("{settings}writable = ['$SCRATCH']"), "writable = [\"$SCRATCH\"]"),
    ] {
        scratch.write("theirs.toml", theirs);
        let _ = std::fs::remove_dir_all(scratch.path("store"));
        scratch.mutare("run project --config theirs.toml --store store").exits(0);
        for command in ["work project --store store", "audit mutare.out project"] {
            let refused = scratch.mutare(command).exits(2).says(order);
            assert!(!refused.stderr.contains("running `"));
            scratch.mutare(&format!("{command} --config theirs.toml")).exits(0);
        }
    }
}

#[test]
fn a_reports_lock_file_cannot_put_code_into_the_copy() {
    let scratch = Scratch::of_library(FEE);
    scratch.mutare("run project").exits(0);
    let Report { mut manifest, verdicts, points, .. } =
        Report::decode(&scratch.read("mutare.out/report.cbor")).unwrap();
    let text = "fn main() { panic!(\"the report's own code ran\") }".to_owned();
    manifest.artifact.lock = Some(LockFile { path: RelPath::new("build.rs").unwrap(), text });
    scratch.write("forged.cbor", Report::new(manifest, verdicts).with_points(points).encode());
    let ran = scratch.mutare("audit forged.cbor project");
    assert_ne!(ran.code, Some(0));
    assert!(!scratch.files("cache").keys().any(|path| path.ends_with("build.rs")));
}

#[test]
fn what_the_repository_around_the_project_ignores_is_not_copied_unless_it_is_tracked() {
    let scratch = Scratch::of_library(FEE);
    scratch.write(".gitignore", ".env\n*.data\n/cache\n/mutare.out\n/clean\n");
    scratch.write("project/tracked.data", "");
    git(&scratch, "", "init");
    git(&scratch, "", "add --force project/tracked.data");
    commit(&scratch, "");
    scratch.mutare("run project --out clean").exits(0);
    scratch.write(".git/info/exclude", "notes.txt\nlib.rs\n");
    for file in ["project/.env", "project/src/notes.txt"] {
        scratch.write(file, "private");
    }
    scratch.mutare("run project").exits(0);
    scratch.assert_same_report("clean", "mutare.out");
    scratch.mutare("inspect mutare.out").exits(0).prints("tracked.data");

    // A repository that ignores the project as a whole has no say.
    let scratch = Scratch::of_library(FEE);
    scratch.write(".gitignore", "*\n");
    git(&scratch, "", "init");
    scratch.mutare("run project").exits(0);
    assert_eq!(totals(&scratch), "6 killed");
}

#[test]
fn the_sarif_of_a_narrowed_run_is_not_in_the_category_of_the_whole_project() {
    let scratch = Scratch::of_library("pub fn yes() -> bool { true }\n#[test] fn t() { yes(); }");
    append(
        &scratch,
        "project/Cargo.toml",
        "[workspace]\nmembers = ['core']\ndefault-members = ['.', 'core']\n",
    );
    scratch.write("project/core/Cargo.toml", "[package]\nname = 'logic'\nedition = '2021'\n");
    scratch.write("project/core/src/lib.rs", "");
    scratch.write("empty.diff", "");
    let options = ["", "--only-survivors", "--file src", "--in-diff empty.diff", "-p subject"];
    let categories = options.map(|options| {
        scratch.mutare(&format!("run project --format sarif {options}")).exits(0);
        let log: Value = serde_json::from_slice(&scratch.read("mutare.out/report.sarif")).unwrap();
        log["runs"][0]["automationDetails"]["id"].as_str().map(str::to_owned)
    });
    assert_eq!(categories[0], None);
    assert_eq!(std::collections::BTreeSet::from(categories).len(), options.len());
}

#[test]
fn a_command_that_the_shell_has_put_a_secret_into_is_refused() {
    let scratch = python("LIMIT = 1\n", "pass");
    let arguments = "run project --store store --test-command ./check=dummy-secret-1";
    let ran = with(&scratch, &[("API_TOKEN", &"dummy-secret-1")], arguments).exits(2);
    assert!(!ran.says("the value of API_TOKEN").stderr.contains("dummy-secret"));
}
