//! The scripts of the GitHub Action, with folders for its artifacts and its cache.

use std::fs;
use std::path::Path;

use super::rig::{Rig, finish};
use crate::support::{MUTARE, Ran, copy_folder, path_with};

const ACTION: &str = env!("CARGO_MANIFEST_DIR");

/// One job on a new machine, as `action.yml` runs it. The project is in a folder of its repository.
fn job(rig: &Rig, stage: &str, shard: &str, min_score: &str) -> Ran {
    let copy = |from: &str, to: &str| {
        if rig.scratch.path(from).exists() {
            copy_folder(&rig.scratch.path(from), &rig.scratch.path(to));
        }
    };
    ["temp", "cache"].iter().for_each(|it| _ = fs::remove_dir_all(rig.scratch.path(it)));
    copy("documents", "temp/downloaded");
    match stage {
        "work" => copy("bundle", "temp/store"),
        _ => copy("saved", "temp/earlier"),
    }
    let script = |name: &str| {
        let mut command = rig.program(&format!("{ACTION}/action/{name}"), "");
        let files = [
            ("MUTARE_CI_FOLDER", "temp"),
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary"),
        ];
        command.envs(files.map(|(name, file)| (name, rig.scratch.path(file)))).env("SHARDS", "2");
        let inputs = [
            ("STAGE", stage),
            ("DIRECTORY", "project"),
            ("SHARD", &format!("{shard}/2")),
            ("MIN_SCORE", min_score),
            ("OPTIONS", "--jobs\n 1"),
        ];
        command.envs(inputs.map(|(name, value)| (format!("MUTARE_CI_{name}"), value)));
        finish(command.env("PATH", path_with([Path::new(MUTARE).parent().unwrap().to_owned()])))
    };
    script("prepare").exits(0);
    let ran = script("measure");
    script("collect").exits(0);
    copy("temp/earlier", &format!("documents/{stage}{shard}"));
    copy("temp/bundle", "bundle");
    ran
}

#[test]
fn a_matrix_builds_once_and_is_red_until_every_job_has_run_and_the_next_run_reuses_it() {
    let rig = Rig::new();
    rig.scratch.write("project/test-name", "action");
    rig.mutare("run project --out serial").exits(0);
    assert_ne!(job(&rig, "report", "", "").code, Some(0));
    job(&rig, "plan", "", "").exits(0);
    assert!(rig.scratch.read("output").ends_with(b"shards=[1,2]\n"));
    assert!(!job(&rig, "work", "2", "").exits(0).stderr.contains("Building"));
    job(&rig, "report", "", "").exits(4).says("missing: shard 1/2");
    job(&rig, "work", "1", "").exits(0);
    job(&rig, "report", "", "99").exits(1).prints("::warning file=project/src/lib.rs,");
    rig.scratch.assert_same_report("serial", "temp/report");
    assert!(rig.scratch.read("summary").ends_with(&rig.scratch.read("temp/report/report.md")));
    assert!(!rig.scratch.path("temp/earlier/blobs").exists());

    fs::rename(rig.scratch.path("temp/earlier"), rig.scratch.path("saved")).unwrap();
    fs::remove_dir_all(rig.scratch.path("documents")).unwrap();
    job(&rig, "all", "", "").exits(0).says("reused ");
    rig.scratch.assert_same_report("serial", "temp/report");
    job(&rig, "plam", "", "").exits(2).says("the stage must be");
}
