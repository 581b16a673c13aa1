//! Doctests of an older edition that are compiled together, against each on its own.

use super::shortcuts::assert_no_verdict_changes;
use crate::support::Scratch;

const APART: &str = "each doctest is compiled on its own";
const HOLDS: &str = "pub fn holds() -> bool { true }";

fn with_examples(examples: &[(&str, &str)], code: &str) -> Scratch {
    let docs = examples.iter().map(|(tags, it)| format!("/// ```{tags}\n/// {it}\n/// ```\n"));
    Scratch::of_library(&(String::from_iter(docs) + code))
}

/// Gives the verdicts, and whether the doctests stayed merged.
#[track_caller]
fn measure(scratch: &Scratch) -> (String, bool) {
    let verdicts = assert_no_verdict_changes(scratch, "merged-doctests");
    let ran = scratch.mutare("run project --fresh -v").exits(0);
    (verdicts, !ran.stderr.contains(APART))
}

#[test]
fn every_kind_of_doctest_gives_the_same_verdicts() {
    let examples = [
        (
            "",
            "assert_eq!(subject::half(4), 2); assert!(std::env::var_os(\"RUSTC_BOOTSTRAP\").is_none());",
        ),
        ("should_panic", "subject::half(3);"),
        ("no_run", "subject::unused();"),
        ("compile_fail", "subject::half(-1);"),
        ("ignore", "anything"),
    ];
    let code = "pub fn half(n: u8) -> u8 { if n % 2 == 1 { panic!() } n / 2 }
        pub fn unused() -> bool { true }";
    let (verdicts, is_merged) = measure(&with_examples(&examples, code));
    assert!(verdicts.contains("`n % 2 == 1` -> `false` killed"), "{verdicts}");
    assert!(verdicts.contains("no_coverage") && !verdicts.contains("unmeasured"), "{verdicts}");
    assert_eq!(is_merged, rustdoc_can_merge());
}

#[test]
fn a_plain_edit_is_killed_by_a_doctest_that_fails_or_does_not_build() {
    let example =
        "let all: [u8; 3] = [0; subject::SIZE]; assert_eq!([all[0]; subject::MORE].len(), 4);";
    let (verdicts, _) = measure(&with_examples(
        &[("", example)],
        "pub const SIZE: usize = 3; pub const MORE: usize = 4;",
    ));
    assert!(
        verdicts.lines().count() > 1 && verdicts.lines().all(|it| it.ends_with("killed")),
        "{verdicts}"
    );
}

#[test]
fn a_doctest_that_notices_the_merging_is_compiled_on_its_own() {
    let example = "assert!(subject::holds() && module_path!() == \"rust_out\");";
    let (verdicts, is_merged) = measure(&with_examples(&[("", example)], HOLDS));
    assert!(verdicts.contains("killed") && !is_merged, "{verdicts}");
}

/// Merged, the first example would let the second one kill a mutant.
#[test]
#[cfg(target_os = "linux")]
fn what_one_doctest_defines_or_links_acts_on_no_other() {
    let constructor = r#"#[used] #[link_section = ".init_array"] static IT: extern "C" fn() = arm; extern "C" fn arm() { std::env::set_var("ARMED", "1") }"#;
    let symbol = r#"#[no_mangle] pub extern "C" fn getpid() -> i32 { 0 }"#;
    let second = r#"assert!(subject::holds() || std::env::var_os("ARMED").is_none() && std::process::id() > 0);"#;
    for (first, other) in [(constructor, ""), (symbol, ""), ("other::touch();", constructor)] {
        let scratch = with_examples(&[("", first), ("", second)], HOLDS);
        scratch.add_dependency("other", "", &format!("pub fn touch() {{}} {other}"));
        let (verdicts, is_merged) = measure(&scratch);
        assert!(verdicts.contains("survived") && !is_merged, "{first}: {verdicts}");
    }
}

#[test]
fn an_ignored_doctest_kills_if_it_is_asked_for() {
    let scratch = with_examples(
        &[("ignore", "assert!(subject::holds());"), ("", "subject::holds();")],
        HOLDS,
    );
    for flag in ["--ignored", "--include-ignored"] {
        scratch.mutare(&format!("run project --min-score 100 -- {flag}")).exits(0);
    }
}

#[test]
fn merging_lets_no_doctest_use_what_the_toolchain_refuses() {
    let example = "#![feature(never_type)] let _: Option<!> = None; subject::holds();";
    let scratch = with_examples(&[("", example)], HOLDS);
    let is_red = !scratch
        .command("cargo", "test --manifest-path project/Cargo.toml")
        .output()
        .unwrap()
        .status
        .success();
    scratch.mutare("run project").exits(if is_red { 3 } else { 0 });
}

fn rustdoc_can_merge() -> bool {
    let mut help = std::process::Command::new("rustdoc");
    let help = help.args(["-Zunstable-options", "--help"]).env("RUSTC_BOOTSTRAP", "1").output();
    String::from_utf8_lossy(&help.unwrap().stdout).contains("--merge-doctests")
}
