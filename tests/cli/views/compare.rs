//! `mutare compare` and `mutare show`, as a project changes.

use std::fs;

use serde_json::Value;

use super::{example, text};

#[test]
fn old_survivors_pass_the_gate_even_when_moved_and_a_weakened_test_does_not() {
    let scratch = example();
    scratch.mutare("run project --out old").exits(0);
    let library = text(&scratch, "project/src/lib.rs");
    scratch.write("project/src/prices.rs", &library);
    let manifest = text(&scratch, "project/Cargo.toml") + "\n[lib]\npath = 'src/prices.rs'\n";
    scratch.write("project/Cargo.toml", manifest);
    fs::remove_file(scratch.path("project/src/lib.rs")).unwrap();
    scratch.mutare("run project --out moved").exits(0);
    let ran = scratch.mutare("compare old moved/report.cbor --deny-new-survivors").exits(0);
    ran.prints("src/lib.rs -> src/prices.rs").prints("0 newly surviving, 0 newly uncovered");

    scratch.write(
        "project/src/prices.rs",
        library.replace("assert_eq!(price(3_000, 9_000), 0)", "price(3_000, 9_000)"),
    );
    scratch.mutare("run project --out weaker").exits(0);
    scratch
        .mutare("compare old weaker")
        .exits(0)
        .prints("killed -> survived, moved from")
        .prints("+ return 1;");
    scratch.mutare("compare old weaker --deny-new-survivors").exits(1).says("newly surviving");
    scratch
        .mutare("compare weaker moved --deny-new-survivors")
        .exits(0)
        .prints("survived -> killed");
    let json: Value = scratch.mutare("compare old weaker --json").exits(0).stdout.parse().unwrap();
    assert!(json["mutants"].as_array().unwrap().iter().all(|pair| pair["lineage"] == "moved_file"));

    scratch.mutare("run project --min-score 1 --out gated").exits(0);
    scratch
        .mutare("compare weaker gated")
        .exits(1)
        .prints("+ min_score: 1%")
        .says("--accept-policy-change");
    scratch.mutare("compare weaker gated --accept-policy-change").exits(0);
    scratch.mutare("compare old/report.json gated").exits(2).says("report.cbor");
    scratch.mutare("compare old project").exits(2).says("project/report.cbor");
}
