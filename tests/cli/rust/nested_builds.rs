//! Build scripts that start Cargo or rustc.

use super::{add_to_manifest, assert_named_verdicts, path_with_toolchain, run_with};
use crate::support::Scratch;

/// The build script builds the package in `tool` into `OUT_DIR`, and then does `rest`.
fn with_a_tool(library: &str, tool: &str, rest: &str) -> Scratch {
    let scratch = Scratch::of_library(library);
    scratch.write(
        "project/tool/Cargo.toml",
        "[package]\nname = 'tool'\nversion = '0.1.0'\nedition = '2021'\n",
    );
    scratch.write("project/tool/src/main.rs", tool);
    scratch.write(
        "project/build.rs",
        r#"use std::{env::var, process::Command};
           fn main() {
               println!("cargo::rerun-if-changed=tool/src");
               let out = var("OUT_DIR").unwrap();
               let mut cargo = Command::new(var("CARGO").unwrap());
               cargo.args(["build", "--manifest-path=tool/Cargo.toml", "--target-dir", &out]);
               assert!(cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").status().unwrap().success());
               REST
           }"#
        .replace("REST", rest),
    );
    scratch
}

#[test]
fn a_build_script_may_build_another_workspace() {
    let scratch = with_a_tool(
        "pub fn killed() -> bool { true } #[test] fn it() { assert!(killed()) }",
        "fn main() {}",
        "",
    );
    run_with(&scratch, "", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn a_member_that_a_build_script_builds_keeps_its_switches_where_the_script_does_not_run_it() {
    let scratch = with_a_tool(
        r#"#[test] fn it() {
               assert_eq!(env!("EARLY"), "true");
               let mut tool = std::process::Command::new(concat!(env!("OUT_DIR"), "/debug/tool"));
               assert_eq!(tool.arg("late").output().unwrap().stdout, b"true");
           }"#,
        r#"fn killed_early() -> bool { true }
           fn killed_late() -> bool { true }
           pub fn no_coverage() -> bool { true }
           #[cfg_attr(any(), mutants::skip)]
           fn main() { print!("{}", if std::env::args().len() > 1 { killed_late() } else { killed_early() }) }"#,
        r#"let said = Command::new(out + "/debug/tool").output().unwrap().stdout;
           println!("cargo::rustc-env=EARLY={}", String::from_utf8(said).unwrap());"#,
    );
    add_to_manifest(&scratch, "[workspace]\nmembers = ['tool']");
    let ran = run_with(&scratch, "--workspace --jobs 1 -vv", &[]).exits(0);
    let mut report = scratch.report("mutare.out");
    report["mutants"].as_array_mut().unwrap().retain(|it| it["item"] != "main");
    assert_named_verdicts(&report, 3);
    assert!(ran.stderr.matches(" trials passed").count() <= 4, "{}", ran.stderr);
}

#[test]
fn a_build_scripts_probe_of_the_compiler_keeps_its_lints() {
    let scratch = Scratch::of_library(
        "#[cfg(strict)] pub fn no_coverage() -> bool { true } #[test] fn it() {}",
    );
    scratch.write("project/probe.rs", "#![deny(dead_code)] fn unused() {}");
    scratch.write(
        "project/build.rs",
        r#"use std::{env::var, process::Command};
           fn main() {
               let mut words = ["RUSTC_WRAPPER", "RUSTC"].into_iter().filter_map(|it| var(it).ok());
               let mut rustc = Command::new(words.next().unwrap());
               rustc.args(words).args(["--crate-name", "probe", "--crate-type=lib", "probe.rs"]);
               if !rustc.args(["--out-dir", &var("OUT_DIR").unwrap()]).status().unwrap().success() {
                   println!("cargo::rustc-cfg=strict");
               }
           }"#,
    );
    run_with(&scratch, "", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn a_member_that_a_build_script_builds_for_another_target_gets_plain_edits() {
    let Some(path) = path_with_toolchain("oldest-cargo") else { return };
    let scratch = with_a_tool(
        r#"pub fn killed() -> bool { true }
           #[test] fn it() {
               let code = include_bytes!(concat!(env!("OUT_DIR"), "/wasm32-unknown-unknown/debug/tool.wasm"));
               assert!(killed() && code.windows(8).any(|it| it == b"greeting"));
           }"#,
        r#"fn main() { #[cfg(target_family = "wasm")] killed_in_wasm(); }
           #[cfg(target_family = "wasm")] #[no_mangle] pub fn killed_in_wasm() -> &'static str { "greeting" }
           #[cfg(windows)] pub fn excluded() -> bool { true }"#,
        "",
    );
    let script = String::from_utf8(scratch.read("project/build.rs")).unwrap();
    let for_wasm = script.replace(r#""build","#, r#""build", "--target=wasm32-unknown-unknown","#);
    scratch.write("project/build.rs", for_wasm);
    add_to_manifest(&scratch, "[workspace]\nmembers = ['tool']");
    let ran = run_with(&scratch, "--workspace --jobs 1 -vv", &[("PATH", &path)]).exits(0);
    let mut report = scratch.report("mutare.out");
    report["mutants"].as_array_mut().unwrap().retain(|it| it["item"] != "main");
    assert_named_verdicts(&report, 3);
    assert!(ran.stderr.matches(" trials passed").count() <= 3, "{}", ran.stderr);
}

#[test]
fn a_file_that_a_build_script_gives_to_rustc_is_found_without_bisection() {
    let scratch = Scratch::of_library(
        r#"pub mod shared;
           pub fn killed() -> bool { true }
           #[test] fn it() {
               let tool = std::process::Command::new(concat!(env!("OUT_DIR"), "/tool")).output();
               assert!(tool.unwrap().stdout == b"true" && killed());
           }"#,
    );
    scratch.write("project/src/shared.rs", "pub fn killed_in_the_tool() -> bool { true }");
    scratch.write(
        "project/helper/tool.rs",
        r#"#[path = "../src/shared.rs"] mod shared;
           fn main() { print!("{}", shared::killed_in_the_tool()) }"#,
    );
    scratch.write(
        "project/build.rs",
        r#"use std::{env::var, process::Command};
           fn main() {
               let mut rustc = Command::new(var("RUSTC").unwrap());
               rustc.args(["helper/tool.rs", "--edition=2021", "--out-dir", &var("OUT_DIR").unwrap()]);
               assert!(rustc.status().unwrap().success());
           }"#,
    );
    let ran = run_with(&scratch, "", &[]).exits(0).says("a build is needed for 1 of the 2 mutants");
    assert!(!ran.stderr.contains("halves"), "{}", ran.stderr);
    assert_named_verdicts(&scratch.report("mutare.out"), 2);
}

#[test]
fn a_script_that_tries_whether_a_mutated_file_compiles_gets_the_usual_answer() {
    for compiler in [r#"["RUSTC_WRAPPER", "RUSTC"]"#, r#"["RUSTC"]"#] {
        let scratch = Scratch::of_library(
            "#[cfg(works)] pub mod newer;
             #[cfg(not(works))] pub fn excluded() -> bool { true }
             #[cfg(works)] pub fn killed() -> bool { true }
             #[test] fn it() { #[cfg(works)] assert!(killed() && newer::killed_too()); }",
        );
        scratch.write("project/src/newer.rs", "pub fn killed_too() -> bool { true }");
        let script = r#"use std::{env::var, process::Command};
            fn main() {
                println!("cargo::rerun-if-changed=build.rs");
                let mut words = COMPILER.into_iter().filter_map(|it| var(it).ok());
                let mut rustc = Command::new(words.next().unwrap());
                rustc.args(words).args(["--crate-name", "probe", "--crate-type=lib", "src/newer.rs"]);
                if rustc.args(["--out-dir", &var("OUT_DIR").unwrap()]).status().unwrap().success() {
                    println!("cargo::rustc-cfg=works");
                }
            }"#;
        scratch.write("project/build.rs", script.replace("COMPILER", compiler));
        // The script does not list the file as an input, so Cargo alone would run it only once.
        for _cold_and_kept in 0..2 {
            scratch
                .mutare("run project --sandbox sandbox --without reuse")
                .exits(0)
                .says("a build is needed for 1 of the 2 mutants");
            assert_named_verdicts(&scratch.report("mutare.out"), 3);
        }
    }
}
