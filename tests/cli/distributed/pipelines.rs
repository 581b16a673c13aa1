//! The pipelines in `ci-examples`, and the one that releases mutare.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::rig::{Rig, finish};
use crate::support::MUTARE;
use crate::tools;

const WORKFLOWS: [&str; 6] = [
    "github-incremental.yml",
    "github-pull-request.yml",
    "github-matrix.yml",
    "github-s3.yml",
    "github-release-audit.yml",
    "../.github/workflows/release.yml",
];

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
}

#[test]
fn the_pipelines_fit_their_schemas() {
    check("check-jsonschema", &["--builtin-schema", "vendor.github-workflows"], &WORKFLOWS);
    check("check-jsonschema", &["--builtin-schema", "vendor.gitlab-ci"], &["gitlab-ci.yml"]);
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

#[test]
fn the_gitlab_pipeline_is_red_while_a_job_is_lost_and_running_that_job_repairs_it() {
    let Some(gitlab) = tools::find("gitlab-ci-local") else { return };
    let Some(_) = tools::find("rsync") else { return };
    let rig = Rig::new();
    // The pipeline becomes a file of the project, and so of the artifact.
    rig.scratch
        .write("project/.gitlab-ci.yml", fs::read(examples().join("gitlab-ci.yml")).unwrap());
    rig.mutare("run project --out serial").exits(0);
    let settings = "-C project -c user.name=test -c user.email=test@example.invalid";
    for git in ["init", "add .", "commit --no-gpg-sign -m start"] {
        finish(&mut rig.program("git", &format!("{settings} {git}"))).exits(0);
    }

    // The jobs find mutare installed. While the file `doom` exists, the second one dies.
    let doom = rig.scratch.path("doom");
    let shim = format!(
        "#!/bin/sh\nif [ \"$CI_NODE_INDEX\" = 2 ] && [ -e '{}' ]; then kill -s KILL $$; fi\n\
         exec '{MUTARE}' \"$@\"\n",
        doom.display()
    );
    rig.scratch.write("bin/mutare", shim);
    fs::set_permissions(rig.scratch.path("bin/mutare"), Permissions::from_mode(0o755)).unwrap();
    let folders = [rig.scratch.path("bin"), Path::new(MUTARE).parent().unwrap().to_owned()];
    let inherited = std::env::var_os("PATH").unwrap();
    let path = folders.into_iter().chain(std::env::split_paths(&inherited));
    let path = std::env::join_paths(path).unwrap();
    let pipeline = |jobs: &[&str]| {
        let options = "--cwd project --shell-isolation --force-shell-executor --no-color";
        let mut command = rig.program(gitlab.to_str().unwrap(), options);
        let mut ran = finish(command.args(jobs).env("PATH", &path));
        ran.stdout += &ran.stderr;
        ran
    };

    fs::write(&doom, "").unwrap();
    pipeline(&[]).exits(1).prints("FAIL  mutate: [2/4]");
    pipeline(&["mutation-report"]).exits(1).prints("missing: shard 2/4");
    fs::remove_file(&doom).unwrap();
    pipeline(&["mutate: [2/4]"]).exits(0);
    pipeline(&["mutation-report"]).exits(0);
    rig.scratch.assert_same_report("serial", "project/mutare.out");
}
