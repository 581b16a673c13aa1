//! Projects that need more than their own source files.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use super::{assert_named_verdicts, minor_version};
use crate::support::{MUTARE, Ran, Scratch};

fn git(scratch: &Scratch, arguments: &str) {
    let identity = "-C project -c user.name=test -c user.email=test@example.invalid";
    let mut git = scratch.command("git", &format!("{identity} {arguments}"));
    Ran::from(git.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap()).exits(0);
}

#[test]
fn git_generated_code_outside_files_and_programs_under_target_are_there_on_every_run() {
    let scratch = Scratch::of("surroundings");
    if minor_version() < 95 {
        let stand_in =
            "macro_rules! cfg_select { (all() => { $($it:item)* } $($rest:tt)*) => { $($it)* } }";
        let code = String::from_utf8(scratch.read("project/root/src/lib.rs")).unwrap();
        let code = code.replace("\ncfg_select!", &format!("\n{stand_in} cfg_select!"));
        scratch.write("project/root/src/lib.rs", code);
    }
    symlink("nowhere", scratch.path("project/root/tests/dangling")).unwrap();
    std::fs::create_dir(scratch.path("project/root/tests/empty")).unwrap();
    for step in ["init", "add --all", "commit --message=first", "tag v1.2.3"] {
        git(&scratch, step);
    }
    let before = scratch.files("project");
    let run = |arguments: &str| {
        let mut command = scratch.command(MUTARE, &format!("run project/root {arguments}"));
        // As in a git hook, and as in a shell that was just used to update snapshots.
        command.env("GIT_DIR", scratch.path("project/.git"));
        command.env("UPDATE_EXPECT", "1").env("INSTA_UPDATE", "always");
        let ran = Ran::from(command.output().unwrap()).exits(0);
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    };
    run("--out first --store one");
    assert_named_verdicts(&scratch.report("first"), 15);

    // Another store holds no verdicts, so the kept sandbox is built and tested again.
    run("--out again --store other");
    scratch.assert_same_report("first", "again");
    assert!(scratch.files("project") == before, "the project or its repository was written to");
    assert!(!String::from_utf8_lossy(&scratch.read("first/report.cbor")).contains(".git/"));
}

#[test]
fn a_log_hears_from_a_run_that_waits_before_it_builds() {
    let scratch = Scratch::of_library("");
    scratch.write("bin/cargo", "#!/bin/sh\nexec /bin/sleep 100\n");
    std::fs::set_permissions(scratch.path("bin/cargo"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = scratch.command(MUTARE, "run project");
    let mut mutare = command.env("PATH", path).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(mutare.stderr.take().unwrap()).lines();
    let has_spoken = log.any(|line| line.unwrap().ends_with(" so far"));
    mutare.kill().and_then(|()| mutare.wait()).unwrap();
    assert!(has_spoken);
}

#[test]
fn tests_of_columns_and_of_their_own_source_get_the_verdicts_of_plain_edits() {
    let scratch = Scratch::of_library(
        "pub fn killed_by_a_column() -> ! { let _ = true; panic!(\"{}\", column!()) }
         pub fn killed_by_its_text() -> bool { false }
         pub fn survived() -> bool { true }
         #[cfg(any())] pub fn excluded() -> bool { true }\n",
    );
    scratch.write(
        "project/tests/tidy.rs",
        r#"#[test] #[should_panic(expected = "63")] fn column() { subject::killed_by_a_column() }
           #[test] fn text() {
               let source = std::fs::read_to_string("src/lib.rs").unwrap();
               assert_eq!(source, include_str!("../src/lib.rs"));
               assert!(source.contains("text() -> bool { false }") && source.ends_with("}\n"));
           }"#,
    );
    scratch.mutare("plan project --store store").exits(0).says("passes only without switches");
    scratch.mutare("work project --store store").exits(0);
    scratch.reduce("store").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 4);
}
