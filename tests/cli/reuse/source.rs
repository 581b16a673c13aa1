//! Edits of the code, of the tests and of the scope.

use super::{TRAP, counts, edit, has_built, library, run_again, shown};
use crate::support::Scratch;

const LIBRARY: &str = "project/src/lib.rs";

fn measured(code: &str) -> Scratch {
    let scratch = library(code);
    scratch.write("project/README.md", "");
    scratch.mutare("run project").exits(0);
    scratch
}

#[test]
fn a_change_of_code_that_only_a_mutant_leads_to_turns_its_verdict() {
    let scratch = measured(TRAP);
    assert!(shown(&scratch, "pick", "false").contains("verdict: survived"));
    edit(&scratch, LIBRARY, "u8 { 1 }", "u8 { 2 }");
    assert_eq!(counts(&run_again(&scratch, "")).1, 1);
    let text = shown(&scratch, "pick", "false");
    assert!(text.contains("verdict: killed"), "{text}");
    assert!(text.contains("measured again: `fallback` in src/lib.rs has changed"), "{text}");
    let text = shown(&scratch, "far", "false");
    assert!(
        text.contains("killed by: src/lib.rs: goes_far") && text.contains("reused: "),
        "{text}"
    );
}

#[test]
fn a_branch_that_only_removes_an_assertion_fails_the_gate() {
    let scratch = measured(TRAP);
    scratch.mutare("run project --min-score 50 --max-no-coverage 100").exits(0);
    edit(&scratch, LIBRARY, "assert!(far())", "far();");
    edit(&scratch, LIBRARY, "assert_eq!(pick(true), 1)", "pick(true);");
    scratch.mutare("run project --min-score 50 --max-no-coverage 100").exits(1);
    assert!(shown(&scratch, "far", "false").contains("verdict: survived"));
}

#[test]
fn nothing_is_built_after_a_change_of_an_unread_file_or_of_a_threshold() {
    let scratch = measured(TRAP);
    scratch.write("project/README.md", "More.");
    assert!(!has_built(&run_again(&scratch, "")));
    assert!(!has_built(&run_again(&scratch, "--min-score 1")));
    assert!(has_built(&scratch.mutare("run project --without reuse").exits(0)));
}

#[test]
fn code_that_moves_is_not_measured_again_and_needs_no_trials() {
    let doctest = "/// ```\n/// assert_eq!(subject::less(3, 1), Some(2));\n/// ```\n\
                   pub fn less(a: u8, b: u8) -> Option<u8> { Some(a - b) }\n\
                   pub struct Odd; pub fn odd() -> Odd { Odd }";
    let scratch = library(doctest);
    let builds = |ran: &crate::support::Ran| {
        ran.stderr.lines().filter(|it| it.starts_with("built ")).count()
    };
    assert_eq!(builds(&scratch.mutare("run project -v").exits(0)), 2);
    scratch.write(LIBRARY, format!("// Down\n\n#[allow(unused)]\n{doctest}"));
    let ran = run_again(&scratch, "");
    assert_eq!((builds(&ran), counts(&ran).1), (1, 0), "{}", ran.stderr);

    // The edit that did not compile now does.
    edit(&scratch, LIBRARY, "pub struct Odd", "#[derive(Default)] pub struct Odd");
    run_again(&scratch, "");
    assert!(shown(&scratch, "odd", "Default::default()").contains("verdict: no_coverage"));
}

#[test]
fn a_change_of_scope_measures_only_what_is_new_in_it() {
    let scratch = library(&format!("mod more; {TRAP}"));
    scratch.write(
        "project/src/more.rs",
        "pub fn more() -> bool { true } #[test] fn it() { assert!(more()) }",
    );
    scratch.write("project/mutare.toml", "[[exclusions]]\nitem = 'far'\nreason = 'later'");
    scratch.mutare("run project --file src/lib.rs").exits(0);
    assert_eq!(counts(&run_again(&scratch, "")).1, 1);
    scratch.write("project/mutare.toml", "");
    assert_eq!(counts(&run_again(&scratch, "")).1, 1);
    assert_eq!(counts(&run_again(&scratch, "--file src/more.rs")), (1, 0));
}

#[test]
fn a_change_of_a_file_out_of_scope_counts_too() {
    let scratch =
        library(&TRAP.replace("pub fn fallback() -> u8 { 1 }", "mod more; use more::fallback;"));
    scratch
        .write("project/src/more.rs", "pub fn fallback() -> u8 { inner() } fn inner() -> u8 { 1 }");
    scratch.mutare("run project --file src/lib.rs").exits(0);
    // This run sees which functions of the other file are entered, but not for what it takes over.
    scratch.mutare("run project").exits(0);
    edit(&scratch, "project/src/more.rs", "{ 1 }", "{ 2 }");
    run_again(&scratch, "");
    assert!(shown(&scratch, "pick", "false").contains("verdict: killed"));
}

#[test]
fn an_edit_that_gets_the_id_of_its_like_does_not_get_its_verdict() {
    let code = "pub fn both(a: u8) -> (u8, u8) { (a + a, a + a) }
        #[test] fn it() { assert_eq!(both(3).0, 6) }";
    let scratch = measured(code);
    edit(&scratch, LIBRARY, "(a + a,", "(a+a,");
    run_again(&scratch, "");
}

#[test]
fn what_a_build_script_makes_of_the_source_counts() {
    let code = TRAP.replace("u8 { 1 }", "u8 { env!(\"LEVEL\").parse().unwrap() }");
    let scratch = library(&code);
    let script = "fn main() {
        let is_loud = std::fs::read_to_string(\"src/lib.rs\").unwrap().contains(\"// loud\");
        println!(\"cargo::rustc-env=LEVEL={}\", 1 + u8::from(is_loud));
    }";
    scratch.write("project/build.rs", script);
    scratch.mutare("run project").exits(0);
    scratch.write(LIBRARY, format!("{code} // quiet"));
    assert_eq!(counts(&run_again(&scratch, "")).1, 0);
    scratch.write(LIBRARY, format!("{code} // loud"));
    run_again(&scratch, "").says("the output of the build script");
    assert!(shown(&scratch, "pick", "false").contains("verdict: killed"));
}

#[test]
fn a_change_of_scope_that_changes_which_steps_count_turns_a_verdict() {
    let scratch = library(
        "mod more; pub fn pick(on: bool) -> u8 { if on { 1 } else { more::slow() } }
         #[test] fn picks() { assert_eq!(pick(true), 1) }",
    );
    scratch.write("project/src/more.rs", "pub fn slow() -> u8 { for _ in 0..5000 {} 1 }");
    scratch.write("project/mutare.toml", "[budgets]\nmin_steps = 1000\nstep_factor = 2");
    for order in [["--file src/lib.rs", ""], ["", "--file src/lib.rs"]] {
        _ = std::fs::remove_dir_all(scratch.path("cache"));
        for scope in order {
            run_again(&scratch, scope);
            let verdict = if scope.is_empty() { "verdict: killed" } else { "verdict: survived" };
            assert!(shown(&scratch, "pick", "false").contains(verdict), "{order:?}: {scope}");
        }
    }
}

#[test]
fn a_commit_does_not_count_for_a_build_script_that_makes_nothing_of_it() {
    let scratch = library(TRAP);
    scratch.write("project/build.rs", "fn main() {}");
    let git = |arguments: &str| {
        let arguments = format!("-C project -c user.name=a -c user.email= {arguments}");
        assert!(scratch.command("git", &arguments).output().unwrap().status.success());
    };
    ["init", "add .", "commit -m first"].into_iter().for_each(git);
    scratch.mutare("run project").exits(0);
    scratch.write(LIBRARY, format!("// Down\n{TRAP}"));
    git("commit -am second");
    assert_eq!(counts(&run_again(&scratch, "")).1, 0);
}

#[test]
fn a_lock_file_that_mutare_made_does_not_outlast_its_manifest() {
    let scratch = measured(TRAP);
    // Cargo writes an older format for this, but never goes back to one.
    edit(&scratch, "project/Cargo.toml", "edition", "rust-version = '1.60'\nedition");
    run_again(&scratch, "");
}
