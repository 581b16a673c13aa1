//! Whatever can change a verdict is fixed, checked, or part of the run's identity.

use std::os::unix::fs::symlink;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{ASK, FEE, python, service, totals, with};
use crate::support::Scratch;
use crate::tools;

#[test]
fn a_kept_sandbox_measures_again_when_a_variable_changes() {
    let test = r#"#[test] fn t() { let fee = fee(5); assert!(fee == 10 || std::env::var("MODE").unwrap() == "lax") }"#;
    let scratch = Scratch::of_library(&format!("pub fn fee(n: u32) -> u32 {{ n * 2 }}\n{test}"));
    for (mode, expected) in [("strict", "6 killed"), ("lax", "6 survived")] {
        with(&scratch, &[("MODE", &mode)], "run project").exits(0);
        assert_eq!(totals(&scratch), expected);
    }
    with(&scratch, &[("MODE", &"lax")], "run project").exits(0).says("took 6 verdicts");
}

#[test]
fn what_a_link_out_of_the_project_leads_to_is_part_of_the_run() {
    let Some(_) = tools::find("python3") else { return };
    for is_absolute in [true, false] {
        let scratch = python("LIMIT = 1\n", "assert subject.LIMIT == 1");
        std::fs::create_dir(scratch.path("shared")).unwrap();
        std::fs::rename(scratch.path("project/test_it.py"), scratch.path("shared/it.py")).unwrap();
        let target =
            if is_absolute { scratch.path("shared/it.py") } else { "../shared/it.py".into() };
        symlink(target, scratch.path("project/test_it.py")).unwrap();
        scratch.mutare("run project --store store").exits(0);
        assert_eq!(totals(&scratch), "2 killed");
        let test = String::from_utf8(scratch.read("shared/it.py")).unwrap();
        scratch.write("shared/it.py", test.replace("assert subject.LIMIT == 1", "pass"));
        scratch.mutare("run project --store store").exits(0);
        assert_eq!(totals(&scratch), "2 survived");
    }
}

#[test]
fn shards_merge_only_if_their_profiles_come_to_the_same() {
    let scratch = Scratch::of_library(FEE);
    scratch.mutare("run project --shard 1/2 --store first").exits(0);
    with(
        &scratch,
        &[("CARGO_PROFILE_TEST_OPT_LEVEL", &"1")],
        "run project --shard 2/2 --store variable",
    )
    .exits(0);
    scratch.write(".cargo/config.toml", "profile.dev.overflow-checks = false");
    scratch.mutare("run project --shard 2/2 --store file").exits(0);
    for other in ["variable", "file"] {
        scratch.reduce(&format!("first {other}")).exits(5).says("profile differs");
    }
    std::fs::remove_file(scratch.path(".cargo/config.toml")).unwrap();
    let equal: [(_, &dyn AsRef<_>); 3] = [
        ("CARGO_PROFILE_TEST_OPT_LEVEL", &"0"),
        ("CARGO_PROFILE_TEST_DEBUG", &"0"),
        ("CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS", &"true"),
    ];
    with(&scratch, &equal, "run project --shard 2/2 --store equal --fresh").exits(0);
    scratch.reduce("first equal").exits(0);
}

#[test]
fn a_kept_build_that_was_damaged_is_made_again() {
    let scratch = Scratch::of_library(FEE);
    scratch.mutare("run project").exits(0);
    let mut libraries =
        scratch.files("cache").into_keys().filter(|it| it.ends_with("lib__mutare.rlib"));
    std::fs::write(libraries.next().unwrap(), "").unwrap();
    scratch.write("project/src/lib.rs", format!("{FEE}pub fn unused() -> bool {{ true }}"));
    scratch.write("project/mutare.toml", "thresholds.functions = 100");
    scratch.mutare("run project").exits(1).prints("functions of 50% is below");
    assert_eq!(totals(&scratch), "6 killed, 1 no_coverage");
}

#[test]
fn an_ignored_file_that_a_test_looks_for_is_named_with_the_setting_that_brings_it() {
    let scratch = Scratch::of_library(
        r#"pub fn tax(n: u32) -> u32 { n * 3 }
        #[test] fn named() { if let Ok(it) = std::fs::read("golden.bin") { assert_eq!(tax(11), it[0].into()) } }
        #[test] fn listed() { for _ in std::fs::read_dir("cases").unwrap() {} }"#,
    );
    scratch.write("project/.gitignore", "*.bin\n");
    for file in ["golden.bin", "cases/one.bin", "cases/keep", "unwanted.bin"] {
        scratch.write(&format!("project/{file}"), [33]);
    }
    let ran =
        scratch.mutare("run project").exits(0).says("`src/lib.rs: named` looked for golden.bin");
    assert!(!ran.says("include = [\"cases/one.bin\"]").stderr.contains("unwanted"));
    scratch.write("project/mutare.toml", "include = ['golden.bin']");
    scratch.mutare("run project").exits(0);
    assert_eq!(totals(&scratch), "6 killed");
}

#[test]
fn a_kept_sandbox_measures_again_when_a_file_that_a_variable_names_changes() {
    let test = r#"#[test] fn t() {
        let (fee, cases) = (fee(5), std::fs::read_to_string(std::env::var("CASES").unwrap()).unwrap());
        cases.lines().for_each(|case| assert_eq!(fee.to_string(), case));
    }"#;
    let scratch = Scratch::of_library(&format!("pub fn fee(n: u32) -> u32 {{ n * 2 }}\n{test}"));
    for (cases, expected) in [("10", "6 killed"), ("", "6 survived")] {
        scratch.write("cases", cases);
        with(&scratch, &[("CASES", &scratch.path("cases"))], "run project").exits(0);
        assert_eq!(totals(&scratch), expected);
    }
}

#[test]
fn a_kept_sandbox_measures_again_when_a_file_that_a_test_reads_elsewhere_changes() {
    let scratch = Scratch::of_library("");
    let test = format!(
        r#"#[test] fn t() {{
            let (fee, cases) = (fee(5), std::fs::read_to_string({:?}).unwrap_or_default());
            cases.lines().for_each(|case| assert_eq!(fee.to_string(), case));
        }}"#,
        scratch.path("cases")
    );
    scratch.write("project/src/lib.rs", format!("pub fn fee(n: u32) -> u32 {{ n * 2 }}\n{test}"));
    scratch.mutare("run project").exits(0);
    for (cases, expected) in [("10", "6 killed"), ("", "6 survived")] {
        scratch.write("cases", cases);
        scratch.mutare("run project").exits(0);
        assert_eq!(totals(&scratch), expected);
    }
    scratch.mutare("run project").exits(0).says("took 6 verdicts");
}

#[test]
fn a_kept_sandbox_reuses_nothing_if_a_test_calls_a_service_that_it_did_not_start() {
    let code = "pub fn fee(n: u32) -> u32 { n * 2 }\n";
    let test =
        "#[test] fn t() { assert!(fee(5) == 10 || ask() == Some(1)) }\n#[test] fn up() { ask(); }";
    let scratch = Scratch::of_library(&format!("{code}{ASK}{test}"));
    let is_lax = Arc::new(AtomicBool::new(false));
    let answer = Arc::clone(&is_lax);
    let address = service(move |_| answer.load(Ordering::Relaxed).into());
    for expected in ["6 killed", "6 survived"] {
        with(&scratch, &[("SERVICE", &address)], "run project").exits(0);
        assert_eq!(totals(&scratch), expected);
        is_lax.store(true, Ordering::Relaxed);
    }

    let own = r#"#[test] fn own() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        std::net::TcpStream::connect(server.local_addr().unwrap()).unwrap();
    }"#;
    scratch.write("project/src/lib.rs", format!("{FEE}{own}"));
    scratch.mutare("run project").exits(0);
    scratch.mutare("run project").exits(0).says("took 6 verdicts");
}
