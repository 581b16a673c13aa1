//! Which packages are built, and which tests run.

use super::assert_named_verdicts;
use crate::support::{MUTARE, Ran, Scratch, table};

#[test]
fn dependents_are_tested_and_other_packages_are_built_only_for_their_features() {
    let scratch = Scratch::of("siblings");
    let run = |arguments: &str| {
        let mut command = scratch.command(MUTARE, &format!("run {arguments}"));
        command.env("LONER_WAS_BUILT", scratch.path("loner-was-built"));
        Ran::from(command.output().unwrap()).exits(0)
    };
    run("project -p base --out named").says("the tests of user count too");
    assert_named_verdicts(&scratch.report("named"), 1);
    for the_same in ["project/base", "project -p ba*"] {
        run(&format!("{the_same} --out same"));
        scratch.assert_same_report("named", "same");
    }

    run("project -p base --test-package base");
    assert_eq!(scratch.report("mutare.out")["totals"]["survived"], 1);
    scratch.mutare("audit mutare.out/report.cbor project").exits(0);

    run("project --file base");
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
    assert!(!scratch.path("loner-was-built").exists());

    for file in ["leaf", "loner"] {
        run(&format!("project --file {file}"));
        assert_named_verdicts(&scratch.report("mutare.out"), 1);
    }
    scratch.mutare("list project --test-package nobody").exits(2).says("no package `nobody`");
}

#[test]
fn arguments_after_two_dashes_choose_the_tests_as_they_do_for_cargo() {
    let scratch = Scratch::of_library(
        "pub fn a() -> bool { true }
         pub fn b() -> bool { true }
         pub fn c() -> bool { true }
         /// ```
         /// assert!(subject::documented());
         /// ```
         pub fn documented() -> bool { true }
         #[test] fn quick() { assert!(a()) }
         #[test] fn quick_too() { assert!(b()) }
         #[test] #[ignore] fn slow() { assert!(c()) }",
    );
    for (arguments, expected) in [
        ("quick --skip too", "a"),
        ("--exact quick_too --test-threads 1", "b"),
        ("--ignored", "c"),
        ("documented slow --include-ignored --nocapture", "c documented"),
    ] {
        scratch.mutare(&format!("run project -- {arguments}")).exits(0);
        let report = scratch.report("mutare.out");
        let mutants = report["mutants"].as_array().unwrap().iter();
        let killed = mutants.filter(|mutant| mutant["verdict"] == "killed");
        let killed: Vec<_> = killed.map(|mutant| mutant["item"].as_str().unwrap()).collect();
        assert_eq!(killed.join(" "), expected, "{arguments}:\n{}", table(&report));
    }
    scratch.mutare("audit mutare.out/report.cbor project").exits(0);

    scratch.mutare("run project -- quick slow").exits(2).says("`slow` matches no test");
    scratch.mutare("run project -- --skip quick --skip lib").exits(3).says("no tests");
    scratch.mutare("run project -- --list").exits(2).says("`--list` is not a filter");
}

#[test]
fn tests_that_pass_only_side_by_side_or_only_one_at_a_time_are_run_that_way() {
    let scratch = Scratch::of_library(
        "pub fn killed_side_by_side() -> bool { true }
         pub fn survived_one_at_a_time() -> [u8; 2] { [2, 3] }",
    );
    scratch.write(
        "project/tests/pair.rs",
        "use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
         static PRESENT: AtomicU8 = AtomicU8::new(0);
         fn meet() {
             PRESENT.fetch_add(1, SeqCst);
             let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
             assert!((0..100).any(|_| { pause(); PRESENT.load(SeqCst) == 2 }));
         }
         #[test] fn one() { meet(); assert!(subject::killed_side_by_side()) }
         #[test] fn other() { meet() }",
    );
    scratch.write(
        "project/tests/jealous.rs",
        r#"fn hold() {
               subject::survived_one_at_a_time();
               let lock = std::fs::File::create(std::env::var("LOCK").unwrap()).unwrap();
               extern "C" { fn flock(file: i32, exclusive_and_at_once: i32) -> i32; }
               assert_eq!(unsafe { flock(std::os::fd::AsRawFd::as_raw_fd(&lock), 6) }, 0);
               std::thread::sleep(std::time::Duration::from_millis(50));
           }
           #[test] fn one() { hold() }
           #[test] fn other() { hold() }"#,
    );
    scratch.allow_writes();
    let run = |arguments: &str| {
        let mut command = scratch.command(MUTARE, &format!("run project --jobs 4 {arguments}"));
        Ran::from(command.env("LOCK", scratch.path("lock")).output().unwrap()).exits(0)
    };
    run("-- --test-threads=2").says("`tests/pair.rs: all tests together` is run instead");
    assert_named_verdicts(&scratch.report("mutare.out"), 2);

    std::fs::remove_file(scratch.path("project/tests/pair.rs")).unwrap();
    let ran = run("-- --test-threads=1");
    assert!(!ran.stderr.contains("beside other tests"), "{}", ran.stderr);
}

#[test]
fn a_member_counts_where_only_a_patch_leads_to_it() {
    let scratch = Scratch::empty();
    let package = |folder: &str, rest: &str, code: &str| {
        let name = folder.rsplit('/').next().unwrap();
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n\
             [lib]\ndoctest = false\n{rest}"
        );
        scratch.write(&format!("project/{folder}/Cargo.toml"), manifest);
        scratch.write(&format!("project/{folder}/src/lib.rs"), code);
    };
    scratch.write(
        "project/Cargo.toml",
        "[workspace]\nmembers = ['base', 'user']\nexclude = ['vendor']\nresolver = '2'\n\
         [patch.crates-io]\nbase.path = 'base'",
    );
    scratch.write(
        "project/.cargo/config.toml",
        "source.crates-io.replace-with = 'local'\nsource.local.directory = 'vendor'",
    );
    package("base", "", "pub fn killed() -> bool { true } #[test] fn it() {}");
    package(
        "vendor/bridge",
        "proc-macro = true\n[dependencies]\nbase = '0.1'",
        "use proc_macro::TokenStream;
         #[proc_macro] pub fn ask(_: TokenStream) -> TokenStream {
             base::killed().to_string().parse().unwrap()
         }",
    );
    scratch.write("project/vendor/bridge/.cargo-checksum.json", r#"{"files":{}}"#);
    package(
        "user",
        "[dependencies]\nbridge = '0.1'",
        "#[test] fn it() { assert!(bridge::ask!()) }",
    );
    scratch.mutare("run project --jobs 1").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 1);
}
