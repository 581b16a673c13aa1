//! However mutare ends, no test outlives it, and what it found is kept.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{MUTARE, Ran, Scratch, wait_until};

/// With the mutant on, the test starts a child, writes down both ids, and hangs.
const HANGS: &str = r#"
pub fn yes() -> bool { true }
#[test] fn it() {
    if !yes() {
        let mut child = std::process::Command::new("sleep").arg("1000").spawn().unwrap();
        let ids = format!("{} {}\n", std::process::id(), child.id());
        std::fs::write(std::env::var("IDS").unwrap(), ids).unwrap();
        child.wait().unwrap();
    }
}"#;

fn is_running(id: &str) -> bool {
    let status = std::fs::read_to_string(Path::new("/proc").join(id).join("status"));
    status.is_ok_and(|status| !status.contains("State:\tZ"))
}

fn send(signal: &str, process: u32) {
    let kill = format!("kill -{signal} {process}");
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn a_signal_ends_the_run_with_its_own_code_and_no_orphan() {
    let scratch = Scratch::of_library(HANGS);
    scratch.write("project/mutare.toml", "[budgets]\nmin_seconds = 1000\n");
    scratch.allow_writes();
    let before = scratch.files("project");
    for (signal, code) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
        let ids = scratch.path(signal);
        let mut command = scratch.command(MUTARE, "run project");
        let mutare =
            command.env("IDS", &ids).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let written = || std::fs::read_to_string(&ids).unwrap_or_default();
        wait_until("the test hangs", || written().ends_with('\n'));

        send(signal, mutare.id());
        let ran = Ran::from(mutare.wait_with_output().unwrap());
        assert_eq!(ran.code, code, "{}", ran.stderr);
        wait_until("the test and its child are gone", || {
            !written().split_whitespace().any(is_running)
        });
        if code.is_some() {
            assert_eq!(scratch.report("mutare.out")["complete"], false);
            std::fs::remove_dir_all(scratch.path("mutare.out")).unwrap();
        }
        assert!(!scratch.path("mutare.out/report.json").exists());
        assert_eq!(scratch.files("project"), before);
    }
}

/// One survivor behind a switch, after a mutant that needs a build and whose test waits for a file.
fn with_a_waiting_build() -> Scratch {
    let scratch = Scratch::of_library(
        r#"
        pub struct Flag;
        impl Flag { pub const ON: bool = true; }
        const _: bool = Flag::ON;
        pub fn unchecked() -> bool { true }
        #[test] fn it() {
            unchecked();
            let go = std::env::var("SCRATCH").unwrap() + "/go";
            while !Flag::ON && !std::path::Path::new(&go).exists() {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            assert!(Flag::ON);
        }"#,
    );
    scratch.write("project/mutare.toml", "[budgets]\nmin_seconds = 1000\n");
    scratch
}

#[test]
fn survivors_come_before_builds_and_an_interrupted_run_reports_them_and_goes_on() {
    let scratch = with_a_waiting_build();
    let listed = scratch.mutare("list project").exits(0).stdout;
    let marks = listed.lines().map(|line| line.ends_with(" (costs a build)"));
    assert_eq!(Vec::from_iter(marks), [true, false], "{listed}");

    let mut command = scratch.command(MUTARE, "run project --jobs 1");
    let log = std::fs::File::create(scratch.path("log")).unwrap();
    let mutare = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    let said = || String::from_utf8(scratch.read("log")).unwrap();
    wait_until("a survivor is announced", || said().contains("survived: src/lib.rs:5:"));
    send("INT", mutare.id());
    Ran::from(mutare.wait_with_output().unwrap()).exits(130).prints("Findings (1)");
    for text in
        ["a build is needed for 1 of the 2", "1 mutant unmeasured; the same command goes on"]
    {
        assert!(said().contains(text), "{}", said());
    }
    assert_eq!(scratch.report("mutare.out")["totals"]["unmeasured"], 1);

    scratch.write("go", "");
    scratch.mutare("run project --jobs 1").exits(0).says("took 1 verdict from an earlier run");
    scratch.mutare("run project --fresh --out whole").exits(0);
    scratch.assert_same_report("mutare.out", "whole");
}

#[test]
fn max_time_stops_a_run_or_a_worker_as_incomplete() {
    let scratch = with_a_waiting_build();
    scratch.mutare("plan project --store store").exits(0);
    scratch.mutare("work project --store store --max-time 2s").exits(4).says("--max-time");
    scratch.mutare("run project --store store --max-time 5s --min-score 0").exits(4);
    assert_eq!(scratch.report("mutare.out")["complete"], false);
    scratch.write("go", "");
    scratch.mutare("run project --store store --max-time 1h").exits(0);
    for bad in ["0s", "soon", "10"] {
        scratch.mutare(&format!("run project --max-time {bad}")).exits(2).says("--max-time");
    }
}

#[test]
fn a_run_that_is_stopped_in_its_build_reports_every_mutant_as_unmeasured() {
    let scratch = Scratch::of_library("pub fn yes() -> bool { true }\n#[test] fn it() { yes(); }");
    let build = r#"fn main() {
        std::fs::write(std::env::var("SCRATCH").unwrap() + "/building", "").unwrap();
        loop { std::thread::park() }
    }"#;
    scratch.write("project/build.rs", build);
    scratch.allow_writes();
    let mut command = scratch.command(MUTARE, "run project");
    let mutare = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the build script runs", || scratch.path("building").exists());
    send("TERM", mutare.id());
    Ran::from(mutare.wait_with_output().unwrap()).exits(143).says("before the first mutant");
    assert_eq!(scratch.report("mutare.out")["totals"]["unmeasured"], 1);
}
