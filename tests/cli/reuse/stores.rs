//! `--reuse-from`, `prune`, and what a sandbox keeps.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use super::{TRAP, assert_like_a_cold_run, counts, edit, has_built, library, run_again};
use crate::support::{MUTARE, Ran, Scratch, copy_folder, wait_until};

/// `main` holds a run of the project as it was before its last edit.
fn with_a_branch(measure_main: impl Fn(&Scratch)) -> Scratch {
    let scratch = library(TRAP);
    measure_main(&scratch);
    edit(&scratch, "project/src/lib.rs", "u8 { 1 }", "u8 { 2 }");
    scratch
}

fn in_one_run(scratch: &Scratch) {
    scratch.mutare("run project --fresh --store main").exits(0);
}

#[test]
fn shards_and_plans_start_from_the_store_of_other_machines_and_write_nothing_there() {
    let scratch = with_a_branch(|scratch| {
        copy_folder(&scratch.path("project"), &scratch.path("elsewhere/checkout"));
        scratch.mutare("plan elsewhere/checkout --fresh --store main --shards 2").exits(0);
        scratch.mutare("work elsewhere/checkout --fresh --store main").exits(0);
    });
    let before = scratch.files("main");
    for shard in 1..=2 {
        let options = format!("--shard {shard}/2 --store shards/{shard} --reuse-from main");
        assert_eq!(
            counts(&scratch.mutare(&format!("run project --fresh {options}")).exits(0)).1,
            1
        );
    }
    scratch.mutare("reduce shards").exits(0);
    assert_like_a_cold_run(&scratch, "");

    let planned = scratch.mutare("plan project --fresh --store planned --reuse-from main").exits(0);
    assert_eq!(counts(&planned).1, 1);
    scratch.mutare("work project --fresh --store planned").exits(0);
    scratch.mutare("reduce planned --out reduced").exits(0);
    scratch.assert_same_report("reduced", "cold");
    assert!(scratch.files("main") == before);

    // That store needs no other.
    fs::remove_dir_all(scratch.path("main")).unwrap();
    let ran = scratch.mutare("run project --fresh --reuse-from planned --min-score 1").exits(0);
    assert!(!has_built(&ran), "{}", ran.stderr);
}

#[test]
fn evidence_that_is_damaged_or_missing_costs_only_time() {
    let scratch = with_a_branch(in_one_run);
    scratch.mutare("run project --fresh --out cold").exits(0);
    for (path, bytes) in scratch.files("main") {
        fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
        scratch.mutare("run project --fresh --reuse-from main").exits(0);
        scratch.assert_same_report("mutare.out", "cold");
        fs::write(&path, bytes).unwrap();
    }
    scratch
        .mutare("run project --fresh --reuse-from nowhere")
        .exits(0)
        .says("holds no run that can be reused");
}

#[test]
fn damage_in_the_store_of_a_sandbox_stops_no_run() {
    let scratch = library(TRAP);
    scratch.mutare("run project").exits(0);
    for kind in ["partial.cbor", "notes.cbor", "evidence.cbor"] {
        let files = scratch.files("cache").into_keys();
        files
            .filter(|it| it.to_string_lossy().ends_with(kind))
            .for_each(|it| fs::write(it, "x").unwrap());
        run_again(&scratch, "");
    }
}

#[test]
fn an_audit_reuses_nothing() {
    let scratch = library(TRAP);
    scratch.mutare("run project").exits(0);
    let ran = scratch.mutare("audit mutare.out project").exits(0);
    assert!(has_built(&ran) && !ran.stderr.contains("reused"), "{}", ran.stderr);
}

#[test]
fn a_sandbox_keeps_its_latest_runs_and_its_last_whole_one() {
    let scratch = library(TRAP);
    scratch.mutare("run project").exits(0);
    for score in 1..=8 {
        scratch.mutare(&format!("run project --file src/lib.rs --min-score {score}")).exits(0);
    }
    let manifests = scratch
        .files("cache")
        .into_keys()
        .filter(|it| it.to_string_lossy().ends_with(".manifest.cbor"));
    assert_eq!(manifests.count(), 6);
    scratch.mutare("run project").exits(0).says("from an earlier run of the same files");
}

#[test]
fn pruning_spares_the_latest_runs_and_any_that_is_still_written_to() {
    let scratch = library(TRAP);
    let mut runs = Vec::new();
    for days in [40, 30, 20] {
        let before = scratch.files("store");
        scratch
            .mutare(&format!("run project --store store --max-no-coverage {}", 50 + days))
            .exits(0);
        let new = Vec::from_iter(
            scratch.files("store").into_keys().filter(|it| !before.contains_key(it)),
        );
        let then = SystemTime::now() - Duration::from_secs(days * 86_400);
        new.iter().for_each(|it| File::open(it).unwrap().set_modified(then).unwrap());
        runs.push(new);
    }
    File::open(&runs[0][0]).unwrap().set_modified(SystemTime::now()).unwrap();
    scratch
        .mutare("prune --store store --keep 0 --older-than 35d")
        .exits(0)
        .says("removed 0 of the 3 runs");
    scratch.mutare("prune --store store --keep 2").exits(0).says("removed 1 of the 3 runs");
    let is_there =
        |files: &Vec<std::path::PathBuf>| Vec::from_iter(files.iter().map(|it| it.exists()));
    assert!(!is_there(&runs[1]).contains(&true));
    assert!(![is_there(&runs[0]), is_there(&runs[2])].concat().contains(&false));
}

#[test]
fn a_sandbox_that_has_lost_its_marker_is_passed_over() {
    let scratch = library(TRAP);
    scratch.mutare("run project").exits(0);
    let marker = scratch.files("cache").into_keys().find(|it| it.ends_with(".mutare-sandbox"));
    fs::remove_file(marker.unwrap()).unwrap();
    run_again(&scratch, "");
}

#[test]
fn the_sandbox_of_a_fresh_run_that_was_killed_is_removed_by_the_next() {
    let scratch = library(TRAP);
    scratch.write("tmp/mutare-notes/.mutare-sandbox", "");
    let fresh = || {
        let mut command = scratch.command(MUTARE, "run project --fresh");
        command.env("TMPDIR", scratch.path("tmp"));
        command
    };
    let mut killed = fresh().spawn().unwrap();
    wait_until("there is a mirror", || {
        scratch.files("tmp").keys().any(|it| it.ends_with("lib.rs"))
    });
    killed.kill().and_then(|()| killed.wait()).unwrap();
    wait_until("it is gone", || {
        Ran::from(fresh().output().unwrap()).exits(0);
        fs::read_dir(scratch.path("tmp")).unwrap().count() == 1
    });
    assert!(scratch.path("tmp/mutare-notes").exists());
}
