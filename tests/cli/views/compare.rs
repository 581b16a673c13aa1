//! `mutare compare` and `mutare show`, as a project changes.

use std::fs;

use serde_json::Value;

use super::{example, finish, text};
use crate::support::{MUTARE, Scratch};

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
    scratch.mutare("compare weaker gated").exits(0).prints("+ min_score: 1%");
    scratch.mutare("compare gated weaker").exits(1).says("--accept-policy-change");
    scratch.mutare("compare gated weaker --accept-policy-change").exits(0);
    scratch.mutare("compare old/report.json gated").exits(2).says("report.cbor");
    scratch.mutare("compare old project").exits(2).says("project/report.cbor");
}

#[test]
fn a_pull_request_fails_the_gate_only_for_its_own_survivors() {
    let scratch = example();
    let git = |words: &str| {
        let settings = "-C project -c user.name=test -c user.email=test@example.invalid";
        finish(&mut scratch.command("git", &format!("{settings} {words}"))).exits(0)
    };
    for words in ["init", "add .", "commit --no-gpg-sign -m start"] {
        git(words);
    }
    scratch.mutare("run project --out main").exits(0);
    let library = text(&scratch, "project/src/lib.rs");
    let gate = |from: &str, to: &str| {
        scratch.write("project/src/lib.rs", library.replace(from, to));
        scratch
            .mutare("run project --since HEAD --format markdown,github")
            .exits(0)
            .prints("::warning ");
        assert!(text(&scratch, "mutare.out/report.md").contains("Only 1 changed line in 1 file"));
        scratch.mutare("compare main mutare.out --deny-new-survivors").prints("not compared")
    };
    gate(">= 5_000 {", ">= 5_000 { // free").exits(0).prints("0 newly surviving");
    gate(">= 5_000 {", ">= 5_000 && grams < 30_000 {").exits(1).prints("new, survived");
}

#[test]
fn the_command_that_show_prints_repeats_the_verdict() {
    let scratch = Scratch::of_library(
        "#[cfg(feature = \"on\")] pub fn big(a: u8) -> bool { a > 9 }
        pub fn small(a: u8) -> bool { a < 2 }
        #[test] fn passes() { assert!(big(20)) }
        #[test] fn fails() { panic!() }",
    );
    scratch.write(
        "project/Cargo.toml",
        text(&scratch, "project/Cargo.toml") + "[features]\non = []\n",
    );
    scratch.write("it's.toml", "[[exclusions]]\nitem = 'small'\nreason = 'legacy'\n");
    scratch.mutare("run project --features on --config it's.toml --out o -- --skip fails").exits(0);
    let report = scratch.report("o");
    let show = |verdict: &str| {
        let mut mutants = report["mutants"].as_array().unwrap().iter();
        let mutant = mutants.find(|mutant| mutant["verdict"] == verdict).unwrap();
        (
            scratch.mutare(&format!("show {} --out o", mutant["id"].as_str().unwrap())).exits(0),
            mutant,
        )
    };
    show("excluded").0.prints("excluded by: item small (legacy)");

    // After the first, each mutant is found in the report that a retry keeps.
    for verdict in ["survived", "killed", "excluded"] {
        let (shown, mutant) = show(verdict);
        let script =
            format!("mutare() {{ \"$MUTARE\" \"$@\"; }}; {}", shown.stdout.lines().last().unwrap());
        finish(scratch.command("sh", "-c").arg(script).env("MUTARE", MUTARE)).exits(0);
        assert_eq!(scratch.report("o")["mutants"], Value::from([mutant.clone()]));
    }
}
