//! A release's archive, as cargo-binstall and the example pipelines look for it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::support::{MUTARE, Ran, Scratch};
use crate::tools;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");
const TARGET: &str = "x86_64-unknown-linux-gnu";

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(REPOSITORY).join(path)).unwrap()
}

fn programs() -> Vec<String> {
    let sources = fs::read_dir(Path::new(REPOSITORY).join("src/bin")).unwrap();
    sources.map(|it| it.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned()).collect()
}

/// A key of `[package.metadata.binstall]`, filled in for a repository in the folder `repository`.
fn binstall(key: &str, program: &str) -> String {
    let manifest: toml::Table = read("Cargo.toml").parse().unwrap();
    let template = manifest["package"]["metadata"]["binstall"][key].as_str().unwrap().to_owned();
    let values = [
        ("repo", "repository"),
        ("name", env!("CARGO_PKG_NAME")),
        ("version", VERSION),
        ("target", TARGET),
        ("bin", program),
        ("binary-ext", ""),
    ];
    values
        .iter()
        .fold(template, |text, (name, value)| text.replace(&format!("{{ {name} }}"), value))
}

#[track_caller]
fn sh(scratch: &Scratch, script: &str) -> Ran {
    let mut shell = scratch.command("sh", "-ec");
    shell.arg(script).env("TMPDIR", scratch.path("")).env("CARGO_HOME", scratch.path("home"));
    shell.output().unwrap().into()
}

/// Laid out as GitHub serves a release. Each program only starts the real one, which is slow to pack.
fn release() -> (Scratch, PathBuf) {
    let scratch = Scratch::empty();
    for program in programs() {
        let (real, packed) =
            (Path::new(MUTARE).with_file_name(&program), format!("built/{program}"));
        scratch.write(&packed, format!("#!/bin/sh\nexec '{}' \"$@\"\n", real.display()));
        fs::set_permissions(scratch.path(&packed), Permissions::from_mode(0o755)).unwrap();
    }
    let folder = format!("repository/releases/download/v{VERSION}");
    sh(&scratch, &format!("mkdir home; '{REPOSITORY}/.ci/archive' built {TARGET} {folder}"))
        .exits(0);
    let archive = scratch.path(&binstall("pkg-url", ""));
    (scratch, archive)
}

#[test]
fn the_archive_has_the_name_and_the_layout_that_binstall_is_told() {
    let (scratch, archive) = release();
    let (folder, archive) = (archive.parent().unwrap().display(), archive.display());
    sh(&scratch, &format!("cd '{folder}'; sha256sum --check '{archive}.sha256'")).exits(0);
    assert_eq!(binstall("pkg-fmt", ""), "tgz");
    sh(&scratch, &format!("tar -xzf '{archive}' -C home; test -s home/share/doc/mutare/LICENSE"))
        .exits(0);
    for program in programs() {
        let path = binstall("bin-dir", &program);
        sh(&scratch, &format!("home/{path} --version")).exits(0).prints(VERSION);
    }
}

#[test]
fn the_workflow_and_the_docs_give_binstall_the_same_address() {
    let manifest = read("Cargo.toml");
    let (_, rest) = manifest.split_once("pkg-url = \"{ repo }").unwrap();
    let address = format!("$REPOSITORY{}", rest.split('"').next().unwrap());
    for file in [".github/workflows/release.yml", "docs/install.md"] {
        assert!(read(file).contains(&address), "{file} lacks {address}");
    }
}

#[test]
fn each_example_installs_the_archive_unless_its_checksum_is_another() {
    let Some(_) = tools::find("curl") else { return };
    for example in [
        "github-incremental.yml",
        "github-matrix.yml",
        "github-pull-request.yml",
        "github-release-audit.yml",
        "github-s3.yml",
        "gitlab-ci.yml",
        "kubernetes/Containerfile",
        "../templates/mutare.yml",
    ] {
        let (scratch, archive) = release();
        let text = read(&format!("ci-examples/{example}"));
        assert!(!text.contains("cargo install"), "{example} compiles mutare");
        let start = text.find("archive=$(mktemp)").unwrap();
        let steps = &text[start..start + text[start..].find("\" bin").unwrap() + "\" bin".len()];
        let install = |checksum: &str| {
            let url = format!("file://{}", archive.display());
            sh(&scratch, &format!("MUTARE_URL='{url}' MUTARE_SHA256={checksum}\n{steps}"))
        };
        install(&"0".repeat(64)).exits(1);
        assert!(scratch.files("home").is_empty());
        install(&fs::read_to_string(archive.with_added_extension("sha256")).unwrap()[..64])
            .exits(0);
        sh(&scratch, "home/bin/mutare-reduce --version").exits(0).prints(VERSION);
    }
}

#[test]
fn the_action_installs_its_own_version_unless_the_checksum_is_another() {
    let Some(_) = tools::find("curl") else { return };
    let (scratch, _) = release();
    let prepare = |settings: &str| {
        let github = format!(
            "GITHUB_ACTION_PATH='{REPOSITORY}' GITHUB_SERVER_URL=file://$PWD GITHUB_OUTPUT=output GITHUB_PATH=path"
        );
        sh(
            &scratch,
            &format!(
                "PATH=/usr/bin:/bin {github} REPOSITORY=repository MUTARE_CI_FOLDER=temp {settings} '{REPOSITORY}/action/prepare'"
            ),
        )
    };
    prepare("SHARDS=257").exits(2).says("from 1 to 256");
    prepare(&format!("SHARDS=1 SHA256={}", "0".repeat(64))).exits(1);
    assert!(!scratch.path("temp/bin").exists());
    prepare("SHARDS=1").exits(0);
    sh(&scratch, "$(cat path)/mutare --version").exits(0).prints(VERSION);
}
