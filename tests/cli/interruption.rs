//! However mutare ends, no test outlives it.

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

#[test]
fn a_signal_ends_the_run_with_its_own_code_no_report_and_no_orphan() {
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

        let kill = format!("kill -{signal} {}", mutare.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let ran = Ran::from(mutare.wait_with_output().unwrap());
        assert_eq!(ran.code, code, "{}", ran.stderr);
        wait_until("the test and its child are gone", || {
            !written().split_whitespace().any(is_running)
        });
        assert!(!scratch.path("mutare.out/report.json").exists());
        assert_eq!(scratch.files("project"), before);
    }
}
