//! The pipelines in `ci-examples`, and the one that releases mutare.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::rig::{Rig, finish};
use crate::support::{MUTARE, Ran, path_with};
use crate::tools;

const WORKFLOWS: [&str; 7] = [
    "github-action.yml",
    "github-incremental.yml",
    "github-pull-request.yml",
    "github-matrix.yml",
    "github-s3.yml",
    "github-release-audit.yml",
    "../.github/workflows/release.yml",
];

const REUSABLE: &str = "../.github/workflows/mutare.yml";

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("ci-examples")
}

#[track_caller]
fn check(tool: &str, options: &[&str], files: &[&str]) {
    let Some(tool) = tools::find(tool) else { return };
    finish(Command::new(tool).args(options).args(files).current_dir(examples())).exits(0);
}

#[test]
fn actionlint_accepts_the_github_workflows() {
    check("actionlint", &[], &WORKFLOWS);
    // It knows neither `job.workflow_*`, nor that a matrix's value is just empty in other jobs.
    let unknown = r#"property "(workflow_repository|workflow_sha|shard)" is not defined"#;
    check("actionlint", &["-ignore", unknown], &[REUSABLE]);
}

#[test]
fn the_pipelines_fit_their_schemas() {
    check("check-jsonschema", &["--builtin-schema", "vendor.github-workflows"], &WORKFLOWS);
    check("check-jsonschema", &["--builtin-schema", "vendor.github-workflows"], &[REUSABLE]);
    check("check-jsonschema", &["--builtin-schema", "vendor.github-actions"], &["../action.yml"]);
    check(
        "check-jsonschema",
        &["--builtin-schema", "vendor.gitlab-ci"],
        &["gitlab-ci.yml", "gitlab-component.yml"],
    );
}

#[test]
fn the_kubernetes_jobs_fit_their_schema() {
    let jobs = ["kubernetes/shards.yaml", "kubernetes/reduce.yaml"];
    check("kubernetes-validate", &["--strict"], &jobs);
}

#[test]
fn the_examples_use_only_options_that_exist() {
    let mut checked = 0;
    for entry in walkdir::WalkDir::new(examples()).into_iter().flatten() {
        if entry.path().extension().is_none_or(|it| it != "yml" && it != "yaml") {
            continue;
        }
        let text = fs::read_to_string(entry.path()).unwrap();
        let is_a_use = |line: &&str| !line.trim_start().starts_with('#') && !line.contains("cargo");
        for line in text.lines().filter(is_a_use) {
            let line = line.replace("mutare-reduce ", "mutare reduce ").replace([',', '['], " ");
            let words: Vec<_> = line.split_whitespace().collect();
            let Some(start) = words.iter().position(|word| word.ends_with("mutare")) else {
                continue;
            };
            let options = words[start..].iter().filter(|word| word.starts_with("--"));
            for option in options.map(|word| word.trim_end_matches(']')) {
                let help = finish(Command::new(MUTARE).args([words[start + 1], "--help"]));
                help.exits(0).prints(option);
                checked += 1;
            }
        }
    }
    assert!(checked > 20, "only {checked} options were found");
}

/// Commits the project, which the pipeline is a file of, and measures it into `serial`.
fn commit(rig: &Rig) {
    rig.mutare("run project --out serial").exits(0);
    let settings = "-C project -c user.name=test -c user.email=test@example.invalid";
    for git in ["init", "add .", "commit --no-gpg-sign -m start"] {
        finish(&mut rig.program("git", &format!("{settings} {git}"))).exits(0);
    }
}

/// The jobs find mutare installed. While the file `doom` exists, the second one dies.
fn gitlab(rig: &Rig, jobs: &[&str]) -> Ran {
    let shim = format!(
        "#!/bin/sh\nif [ \"$CI_NODE_INDEX\" = 2 ] && [ -e '{}' ]; then kill -s KILL $$; fi\n\
         exec '{MUTARE}' \"$@\"\n",
        rig.scratch.path("doom").display()
    );
    rig.scratch.write("bin/mutare", shim);
    fs::set_permissions(rig.scratch.path("bin/mutare"), Permissions::from_mode(0o755)).unwrap();
    let path = path_with([rig.scratch.path("bin"), Path::new(MUTARE).parent().unwrap().to_owned()]);
    let options = "--cwd project --shell-isolation --force-shell-executor --no-color";
    let mut ran = finish(rig.program("gitlab-ci-local", options).args(jobs).env("PATH", path));
    ran.stdout += &ran.stderr;
    ran
}

#[test]
fn the_gitlab_pipeline_is_red_while_a_job_is_lost_and_running_that_job_repairs_it() {
    let Some(_) = tools::find("gitlab-ci-local").and(tools::find("rsync")) else { return };
    let rig = Rig::new();
    rig.scratch
        .write("project/.gitlab-ci.yml", fs::read(examples().join("gitlab-ci.yml")).unwrap());
    commit(&rig);
    rig.scratch.write("doom", "");
    gitlab(&rig, &[]).exits(1).prints("FAIL  mutate: [2/4]");
    gitlab(&rig, &["mutation-report"]).exits(1).prints("missing: shard 2/4");
    fs::remove_file(rig.scratch.path("doom")).unwrap();
    gitlab(&rig, &["mutate: [2/4]"]).exits(0);
    gitlab(&rig, &["mutation-report"]).exits(0);
    rig.scratch.assert_same_report("serial", "project/mutare.out");
}

#[test]
fn the_gitlab_component_builds_once_and_the_next_pipeline_reuses_its_verdicts() {
    let Some(_) = tools::find("gitlab-ci-local").and(tools::find("rsync")) else { return };
    let rig = Rig::new();
    rig.scratch.write(
        "project/component.yml",
        fs::read(examples().join("../templates/mutare.yml")).unwrap(),
    );
    let inputs = "{shards: 3, report-options: --min-score 5}";
    rig.scratch.write(
        "project/.gitlab-ci.yml",
        format!("include: [{{local: component.yml, inputs: {inputs}}}]"),
    );
    commit(&rig);
    let ran = gitlab(&rig, &[])
        .exits(0)
        .prints("PASS  mutare-work: [3/3]")
        .prints("meets the minimum of 5%");
    assert_eq!(ran.stdout.matches("> Building").count(), 1, "{}", ran.stdout);
    rig.scratch.assert_same_report("serial", "project/mutare.out/report");
    for view in ["report.junit.xml", "report.cobertura.xml"] {
        assert!(rig.scratch.path(&format!("project/mutare.out/report/{view}")).exists());
    }
    fs::remove_dir_all(rig.scratch.path("project/mutare.out")).unwrap();
    gitlab(&rig, &[]).exits(0).prints("reused ");
}
