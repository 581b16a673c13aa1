//! nextest, harnesses of a project's own, and what keeps tests apart.

use std::io::Write;
use std::os::unix::fs::MetadataExt;

use super::{add_to_manifest, assert_named_verdicts, run_with, write_script};
use crate::support::{MUTARE, Ran, Scratch};
use crate::tools;

/// Two tests that pass whatever happens, but leave `clash` in the scratch folder if they overlap.
const SHARING: &str = r#"
    pub fn survived() -> bool { true }
    #[cfg(test)] fn hold() {
        survived();
        let scratch = std::path::PathBuf::from(std::env::var("SCRATCH").unwrap());
        let lock = std::fs::File::create(scratch.join("lock")).unwrap();
        extern "C" { fn flock(file: i32, exclusive_and_at_once: i32) -> i32; }
        if unsafe { flock(std::os::fd::AsRawFd::as_raw_fd(&lock), 6) } != 0 { std::fs::write(scratch.join("clash"), "").unwrap() }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    #[test] fn shared_one() { hold() }
    #[test] fn shared_other() { hold() }
"#;

#[test]
fn one_test_thread_keeps_tests_apart() {
    let scratch = Scratch::of_library(SHARING);
    scratch.allow_writes();
    run_with(&scratch, "--jobs 2", &[("RUST_TEST_THREADS", "1")]).exits(0);
    scratch.write("project/.cargo/config.toml", "env.RUST_TEST_THREADS = '1'");
    run_with(&scratch, "--jobs 2", &[]).exits(0);
    assert!(!scratch.path("clash").exists());
    scratch.write("project/.cargo/config.toml", "");
    run_with(&scratch, "--jobs 2", &[]).exits(0);
    assert!(scratch.path("clash").exists());
}

#[test]
fn nextest_chooses_the_tests_sets_them_up_and_keeps_a_group_apart() {
    let Some(_) = tools::find("cargo-nextest") else { return };
    let scratch = Scratch::of_library(
        &(SHARING.to_owned()
            + r#"pub fn killed() -> bool { true }
                 pub const KILLED_AS_AN_EDIT: bool = true;
                 pub type Needed = [u8; KILLED_AS_AN_EDIT as usize];
                 /// ```
                 /// assert!(subject::no_coverage());
                 /// ```
                 pub fn no_coverage() -> bool { true }
                 #[test] fn it() { assert!(std::env::var("READY").is_err() || killed() && KILLED_AS_AN_EDIT) }
                 #[test] fn needs_a_database() { panic!() }"#),
    );
    scratch.allow_writes();
    scratch.write(
        "project/.config/nextest.toml",
        "experimental = ['setup-scripts']
         scripts.setup.ready.command = './ready'
         test-groups.shared.max-threads = 1
         [profile.ci]
         default-filter = 'not test(needs_a_database)'
         overrides = [{ filter = 'test(shared)', test-group = 'shared' }]
         scripts = [{ filter = 'test(=it)', setup = 'ready' }]",
    );
    write_script(&scratch, "project/ready", r#"echo READY=1 >>"$NEXTEST_ENV""#);
    let profile = [("NEXTEST_PROFILE", "ci")];
    run_with(&scratch, "--test-tool nextest --jobs 2", &profile).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 4);
    let mut audit = scratch
        .command(MUTARE, "audit mutare.out/report.cbor project --by-edit --sample 2 --seed 1");
    let audit = Ran::from(audit.envs(profile).output().unwrap()).exits(0);
    assert!(!audit.stderr.contains("warning"), "{}", audit.stderr);
    assert!(!scratch.path("clash").exists());
    run_with(&scratch, "", &[]).exits(3).says("give `--test-tool nextest`");
}

#[test]
fn a_harness_that_lists_its_cases_runs_only_those_that_reach_a_mutant() {
    for (chooses, test) in [
        ("name == &arguments[at + 1]", "cases.rs: one"),
        ("false && name == &arguments[at]", "cases.rs: main"),
    ] {
        let scratch = Scratch::of_library(
            "pub fn survived() -> bool { true } pub fn killed() -> bool { true }",
        );
        add_to_manifest(&scratch, "[[test]]\nname = 'cases'\nharness = false");
        scratch.write(
            "project/tests/cases.rs",
            r#"fn main() {
                   let arguments: Vec<_> = std::env::args().collect();
                   let find = |flag| arguments.iter().position(|it| it == flag);
                   for name in ["one", "other"].map(String::from).iter() {
                       if find("--ignored").is_some() || !find("--exact").is_none_or(|at| CHOOSES) {
                       } else if find("--list").is_some() { println!("{name}: test")
                       } else if name == "one" { subject::survived();
                       } else { assert!(subject::killed()) }
                   }
               }"#
            .replace("CHOOSES", chooses),
        );
        run_with(&scratch, "", &[]).exits(0);
        let report = scratch.report("mutare.out");
        assert_named_verdicts(&report, 2);
        let shown =
            scratch.mutare(&format!("show {}", super::ids(&report, "survived")[0])).exits(0);
        shown.prints(test);
    }
}

#[test]
fn insta_is_told_the_workspace_and_so_does_not_ask_cargo() {
    let scratch = Scratch::of_library(
        r#"pub fn killed() -> bool { true }
           #[test] fn it() {
               assert_eq!(std::env::var("INSTA_WORKSPACE_ROOT").unwrap(), env!("CARGO_MANIFEST_DIR"));
               assert!(killed())
           }"#,
    );
    run_with(&scratch, "", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn a_doctest_may_write_beside_its_executable() {
    let scratch = Scratch::of_library(
        r#"/// ```
           /// std::fs::write(std::env::current_exe().unwrap().with_file_name("out"), "").unwrap();
           /// assert!(subject::killed());
           /// ```
           pub fn killed() -> bool { true }"#,
    );
    run_with(&scratch, "", &[]).exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}

#[test]
fn a_child_of_another_user_gets_the_mutant() {
    let scratch = Scratch::of_library(
        "pub fn killed() -> bool { true }\npub fn killed_later() -> bool { true }\n\
         pub fn not_in_the_diff() -> bool { true }\n",
    );
    if scratch.path("").metadata().unwrap().uid() != 0 {
        // Only root can start such a child, so CI does not insist.
        return eprintln!("SKIPPED: this is not root");
    }
    scratch.write("project/src/main.rs", r#"fn main() { assert!(subject::killed()) }"#);
    scratch.write(
        "project/tests/others.rs",
        r#"use std::{os::unix::process::CommandExt, process::Command};
           #[test] fn starts_a_program() {
               let mut program = Command::new(env!("CARGO_BIN_EXE_subject"));
               assert!(program.uid(65534).env_clear().status().unwrap().success());
           }
           // This passes in a closed sandbox too, but sees no mutant there.
           #[test] fn drops_its_rights() {
               extern "C" { fn seteuid(user: u32) -> i32; }
               assert_eq!(unsafe { seteuid(65533) }, 0);
               assert!(subject::killed_later());
               unsafe { seteuid(0) };
           }"#,
    );
    let diff = "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -0,0 +1,2 @@\n\
                +pub fn killed() -> bool { true }\n+pub fn killed_later() -> bool { true }\n";
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(diff.as_bytes()).unwrap();
    drop(writer);
    let mut run = scratch.command(MUTARE, "run project --in-diff -");
    Ran::from(run.stdin(reader).output().unwrap()).exits(0).says("becomes user 65533");
    assert_named_verdicts(&scratch.report("mutare.out"), 2);

    scratch.mutare("plan project --file src/lib.rs --store store").exits(0);
    scratch.mutare("work project --store store").exits(0);
    scratch.reduce("store --out planned").exits(0);
    assert_eq!(scratch.report("planned")["totals"]["killed"], 2);
    scratch.mutare("audit planned project").exits(0);
}
