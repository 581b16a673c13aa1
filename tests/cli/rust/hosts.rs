//! A machine that changes under a run, or between two.

use std::os::unix::fs::PermissionsExt;

use super::assert_named_verdicts;
use crate::support::{MUTARE, Ran, Scratch, table};

#[test]
fn a_machine_that_turns_slow_after_the_probe_kills_nothing() {
    let scratch = Scratch::of_library(
        r#"pub fn survived() -> bool { true }
           #[test] fn it() {
               let Ok(busy) = std::env::var("BUSY") else { return drop(survived()) };
               if !survived() { std::fs::write(&busy, "").unwrap() }
               if std::fs::exists(busy).unwrap() { std::thread::sleep(std::time::Duration::MAX) }
           }"#,
    );
    scratch.write("project/mutare.toml", "[budgets]\nmin_seconds = 1\ntime_factor = 1\n");
    scratch.allow_writes();
    let mut command = scratch.command(MUTARE, "run project --jobs 1");
    Ran::from(command.env("BUSY", scratch.path("busy")).output().unwrap()).exits(4);
    assert_eq!(scratch.report("mutare.out")["totals"]["unmeasured"], 1);

    scratch.mutare("run project").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn neither_an_old_exclusion_nor_a_compiled_original_outlives_a_change_of_toolchain() {
    let scratch = Scratch::of_library(
        "pub fn always() -> bool { true }
         #[cfg(newer)] pub fn lately() -> bool { true }
         #[test] fn it() { assert!(always()); #[cfg(newer)] assert!(lately()); }",
    );
    let target = scratch.path("shared-target");
    let mut cargo = scratch.command("cargo", "test --manifest-path project/Cargo.toml");
    Ran::from(cargo.env("CARGO_TARGET_DIR", &target).output().unwrap()).exits(0);
    scratch.write(
        "newer",
        "#!/bin/sh\n[ \"$1\" = -vV ] || exec rustc \"$@\" --cfg=newer\nrustc -vV | sed '1s/$/ newer/'\n",
    );
    std::fs::set_permissions(scratch.path("newer"), PermissionsExt::from_mode(0o755)).unwrap();

    for (rustc, killed) in [("rustc".into(), 1), (scratch.path("newer"), 2)] {
        let mut command = scratch.command(MUTARE, "run project");
        command.env("CARGO_TARGET_DIR", &target).env("RUSTC", rustc);
        Ran::from(command.output().unwrap()).exits(0);
        let report = scratch.report("mutare.out");
        let totals = ["killed", "excluded"].map(|verdict| report["totals"][verdict].clone());
        assert_eq!(totals, [killed, 2 - killed], "{}", table(&report));
    }
}
