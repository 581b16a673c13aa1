//! Compiles the library that tests preload. For a target that it does not fit, the file is empty.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=src/preload/library");
    let variable = |name| env::var(name).expect("Cargo sets it");
    let output = PathBuf::from(variable("OUT_DIR")).join("preload.so");
    let target = variable("TARGET");
    if !["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"].contains(&target.as_str()) {
        return std::fs::write(output, "").expect("OUT_DIR takes a file");
    }
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["src/preload/library/lib.rs", "--edition=2024", "--crate-type=cdylib"]);
    rustc.args(["-Cpanic=abort", "-Copt-level=2", "-Clto", "-Cstrip=symbols", "--target", &target]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let status = rustc.arg("-o").arg(output).status().expect("rustc starts");
    assert!(status.success(), "the preloaded library does not compile");
}
