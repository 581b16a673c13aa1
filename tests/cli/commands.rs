//! The commands on the bundled example.

use std::path::Path;

use serde_json::Value;

use crate::support::{Ran, Scratch, copy_folder};

fn example(copies: &[&str]) -> Scratch {
    let scratch = Scratch::empty();
    for copy in copies {
        copy_folder(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/shipping"),
            &scratch.path(copy),
        );
    }
    scratch
}

fn partials(scratch: &Scratch, folder: &str) -> Vec<std::path::PathBuf> {
    let files = scratch.files(folder).into_keys();
    files.filter(|path| path.to_string_lossy().ends_with(".partial.cbor")).collect()
}

#[test]
fn run_list_show_and_inspect_tell_one_story() {
    let scratch = example(&["project"]);
    let before = scratch.files("project");
    scratch
        .mutare("run project")
        .exits(0)
        .prints("src/lib.rs:9:20")
        .prints("+ if order_cents > 5_000 {");
    assert_eq!(scratch.files("project"), before);
    assert_eq!(scratch.read("mutare.out/.gitignore"), b"*\n");

    let report = scratch.report("mutare.out");
    let mut mutants = report["mutants"].as_array().unwrap().clone();
    let shown = |verdict: &str| {
        let id = mutants.iter().find(|mutant| mutant["verdict"] == verdict).unwrap()["id"]
            .as_str()
            .unwrap();
        scratch.mutare(&format!("show {}", &id[..12])).exits(0)
    };
    shown("killed").prints("killed by: src/lib.rs");
    shown("survived").prints("the same values in all 3 that reach it");
    shown("no_coverage").prints("no test reaches it");
    scratch.mutare("show 1a6cc9c3 --store typo").exits(0).says("typo holds no notes");
    scratch.mutare("show nothing").exits(2).says("no mutant nothing");
    scratch
        .mutare("inspect mutare.out/report.cbor")
        .exits(0)
        .prints(report["run"].as_str().unwrap());
    scratch.mutare("inspect mutare.out/report.json").exits(2).says("report.cbor");
    scratch.mutare("inspect mutare.out").exits(0).prints(report["run"].as_str().unwrap());
    scratch.mutare("inspect project/Cargo.toml").exits(5);

    for mutant in &mut mutants {
        mutant.as_object_mut().unwrap().retain(|key, _| key != "verdict" && key != "reason");
    }
    let as_cargo_does = scratch
        .command(env!("CARGO_BIN_EXE_cargo-mutare"), "mutare -v list project --json")
        .output();
    let listed: Value =
        serde_json::from_str(&Ran::from(as_cargo_does.unwrap()).exits(0).stdout).unwrap();
    assert_eq!(listed["mutants"], Value::from(mutants));
}

#[test]
fn a_kept_sandbox_repeats_nothing_and_misses_no_edit() {
    let scratch = example(&["project"]).reusing();
    scratch
        .mutare("run project --min-score 100 --max-no-coverage 100 --out first")
        .exits(1)
        .says("Building");
    let again = scratch
        .command(
            env!("CARGO_BIN_EXE_cargo-mutare"),
            "mutare project --min-score 100 --max-no-coverage 100 --out second",
        )
        .output();
    assert!(
        !Ran::from(again.unwrap()).exits(1).says("from an earlier run").stderr.contains("Building")
    );
    scratch.assert_same_report("first", "second");

    let boundary = "#[test] fn boundary() { assert_eq!(shipping::price(1, 5_000), 0); }";
    scratch.write("project/tests/boundary.rs", boundary);
    // An output folder does not hide the project's files that it holds.
    scratch
        .mutare("run project --min-score 100 --max-no-coverage 100 --out project/tests")
        .exits(0);
    assert_eq!(scratch.report("project/tests")["totals"]["survived"], 0);
}

#[test]
fn any_jobs_shards_folders_and_order_give_the_same_bytes() {
    let scratch = example(&["one", "two/deeper", "three"]);
    scratch.mutare("run one --jobs 1 --fresh --out serial").exits(0);
    scratch.mutare("run two/deeper --jobs 2 --out parallel").exits(0);
    scratch.assert_same_report("serial", "parallel");

    for (shard, folder) in [(3, "three"), (1, "two/deeper"), (2, "three")] {
        let store = format!("{folder}/shard-{shard}");
        scratch
            .mutare(&format!("run {folder} --shard {shard}/3 --store {store}"))
            .exits(0)
            .says("no Cargo.lock");
        copy_folder(&scratch.path(&store), &scratch.path("collected"));
    }
    scratch.reduce("collected --out merged").exits(0);
    scratch.assert_same_report("serial", "merged");
    scratch.reduce("three/shard-3 three/shard-2 --out early").exits(4).says("--shard 1/3");

    // Partials are enough, under any names, and a second copy counts once.
    for (name, partial) in partials(&scratch, "collected").iter().cycle().take(4).enumerate() {
        scratch.write(&format!("loose/{name}.partial.cbor"), std::fs::read(partial).unwrap());
    }
    scratch.mutare("reduce loose --out loose-out").exits(0).says("counted once");
    scratch.assert_same_report("serial", "loose-out");
    scratch.reduce("loose --deny-duplicates").exits(5);
    scratch.reduce("collected --min-score 99").exits(1);

    scratch.mutare("run three --shard 1/2 --store earlier --min-score 1").exits(0);
    let ran =
        scratch.mutare("plan three --store planned --shards 20 --times-from earlier").exits(0);
    assert!(!ran.says("has the times of").stderr.contains("times of 0 "));
    scratch.mutare("work two/deeper --store planned").exits(0);
    scratch.reduce("planned --out coordinated").exits(0);
    scratch.assert_same_report("serial", "coordinated");
}

#[test]
fn a_damaged_or_foreign_partial_is_rejected_by_name_and_leaves_no_report() {
    let scratch = example(&["project"]);
    scratch.mutare("run project --shard 1/1 --store good").exits(0);
    scratch.mutare("run project --shard 1/1 --store foreign --min-score 1").exits(0);
    let [good, foreign] =
        ["good", "foreign"].map(|store| std::fs::read(&partials(&scratch, store)[0]).unwrap());
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;

    for bytes in [&flipped[..], &good[..good.len() - 1], b"", &foreign] {
        scratch.reduce("good").exits(0);
        scratch.write("bad/odd.partial.cbor", bytes);
        scratch.reduce("good bad").exits(5).says("odd.partial.cbor");
        assert!(
            !scratch.path("mutare.out/report.json").exists()
                && !scratch.path("mutare.out/report.cbor").exists()
        );
    }
}
