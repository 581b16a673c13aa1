//! What earlier versions wrote, which every later one must read.
//!
//! Nothing in `tests/fixtures/compatibility` is ever written again. If a test here fails, mend the reader.

use serde_json::Value;

use crate::support::Scratch;

const RUN: &str = "ee51bc55c689";

fn kept() -> Scratch {
    let scratch = Scratch::empty();
    scratch.copy_fixture("compatibility/0.1.0", ".");
    scratch
}

/// Later versions may add fields.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(fields)) => {
            fields.iter().all(|(name, then)| now.get(name).is_some_and(|now| holds(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn the_store_and_the_lone_partial_each_reduce_to_the_kept_report() {
    let scratch = kept();
    for inputs in ["store", "matrix.partial.cbor", "store matrix.partial.cbor"] {
        scratch
            .reduce(&format!("{inputs} --source project --format html,stryker,lcov"))
            .exits(0)
            .prints("meets the minimum of 62.5%");
        assert!(scratch.read("mutare.out/report.cbor") == scratch.read("report.cbor"), "{inputs}");
        let json = scratch.report("mutare.out");
        assert!(holds(&json, &scratch.report(".")), "{inputs}: {json}");
    }
}

#[test]
fn inspect_reads_every_kind_of_document() {
    let scratch = kept();
    let files = scratch.files(".").into_keys();
    let documents = files.filter(|path| path.extension().is_some_and(|it| it == "cbor"));
    let kind = |path: std::path::PathBuf| {
        let name = path.strip_prefix(scratch.path("")).unwrap().display();
        let json: Value =
            scratch.mutare(&format!("inspect {name}")).exits(0).stdout.parse().unwrap();
        json["kind"].as_str().unwrap().to_owned()
    };
    let mut kinds: Vec<_> = documents.map(kind).collect();
    kinds.sort();
    assert_eq!(kinds.join(" "), "manifest notes notes partial partial partial plan report report");
}

#[test]
fn status_reads_the_plan_and_its_claims() {
    let scratch = kept();
    let ran = scratch.mutare("status --store store").exits(0);
    ran.prints(&format!("run {RUN}: complete, 14 of 14"))
        .prints("plan d92505fdea78 of 2 shards: 2 done");
    std::fs::remove_dir_all(scratch.path("store/partials")).unwrap();
    scratch.mutare("status --store store").exits(0).prints("0 done, 2 claimed");
}

#[test]
fn show_reads_the_report_and_the_notes() {
    let scratch = kept();
    let report = scratch.report(".");
    let show = |field: &str, value: &str| {
        let mut mutants = report["mutants"].as_array().unwrap().iter();
        let id = mutants.find(|mutant| mutant[field] == value).unwrap()["id"].as_str().unwrap();
        scratch.mutare(&format!("show {id} --out . --store store --source project")).exits(0)
    };
    show("verdict", "killed").prints("killed by: src/lib.rs: narrow_and_folded_things_fit");
    show("verdict", "survived").prints("+ width <= 10 || is_folded").prints("the same values");
    show("reason", "policy").prints("Nothing calls it.");
    show("reason", "inline_skip").prints("a stand-in");
}

#[test]
fn compare_reads_the_report_of_the_project_and_that_of_a_diff() {
    let scratch = kept();
    let ran = scratch.mutare("compare report.cbor diff.report.cbor --deny-new-survivors").exits(0);
    ran.prints("7 same id").prints("7 not compared");
    let ran = scratch.mutare("compare diff.report.cbor report.cbor --deny-new-survivors").exits(1);
    ran.says("5 mutants newly uncovered");
}

#[test]
fn the_store_with_the_features_of_0_2_0_reduces_to_its_kept_report() {
    let scratch = Scratch::empty();
    scratch.copy_fixture("compatibility/0.2.0", ".");
    let ran = scratch.reduce("store").exits(1).says("`src/lib.rs: varies` is flaky");
    ran.prints("src/local.rs is ignored by git").prints("share with no coverage of 20%");
    assert!(scratch.read("mutare.out/report.cbor") == scratch.read("report.cbor"));
    assert!(holds(&scratch.report("mutare.out"), &scratch.report(".")));
    scratch.mutare("status --store store").exits(0).prints("complete");
}

/// It has calls, traps, nearest tests and an equivalent mutant. Its blobs were not kept.
#[test]
fn the_store_of_a_bundled_worker_reduces_to_its_kept_report() {
    let scratch = Scratch::empty();
    scratch.copy_fixture("compatibility/0.2.0-bundled", ".");
    let ran = scratch.reduce("store").exits(0).prints("calls 100% (2/2), trap outcomes 33.3%");
    ran.prints("(1 equivalent)").prints("nearest tests: src/lib.rs: narrow_things_are_flagged");
    assert!(scratch.read("mutare.out/report.cbor") == scratch.read("report.cbor"));
    assert!(holds(&scratch.report("mutare.out"), &scratch.report(".")));
    scratch.mutare("status --store store").exits(0).prints("complete");
    let bundle = scratch.files("store/bundles").into_keys().next().unwrap();
    let bundle = bundle.strip_prefix(scratch.path("")).unwrap().display();
    scratch.mutare(&format!("inspect {bundle}")).exits(0).prints("\"archives\"");
}
