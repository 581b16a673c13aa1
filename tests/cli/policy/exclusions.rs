//! Exclusions in the settings and in the source.

use serde_json::{Value, json};

use super::{LIBRARY, list, mutants, text};
use crate::support::Scratch;

/// The items whose mutants have this reason.
fn excluded(report: &Value, reason: &str) -> String {
    let with_it: Vec<_> = mutants(report).filter(|mutant| mutant["reason"] == reason).collect();
    super::distinct(&json!({"mutants": with_it}), "item")
}

#[test]
fn excluded_mutants_are_listed_with_their_reasons_and_not_built_in() {
    let scratch = Scratch::of_library(&format!("mod made;\n{LIBRARY}"));
    // With a switch in it, the text of this file would differ.
    let made = "pub fn made() -> bool { true }\n\
                #[test] fn as_written() { assert!(include_str!(\"made.rs\").starts_with(\"pub fn made() -> bool {\")); }";
    scratch.write("project/src/made.rs", made);
    let all = list(&scratch, "project");
    let boundary = mutants(&all).find(|mutant| mutant["replacement"] == "<=").unwrap();
    let settings = format!(
        "exclusions = [
            {{ id = '{}', reason = 'equivalent', note = 'Ten never comes.' }},
            {{ item = 'un*', reason = 'dead' }},
            {{ path = 'made.rs', reason = 'generated' }},
            {{ item = 'double', operator = 'unary', reason = 'outdated' }},
            {{ path = 'removed.rs', reason = 'outdated' }},
        ]",
        text(boundary, "id")[..12].to_uppercase()
    );
    scratch.write("project/mutare.toml", settings);
    scratch
        .mutare("run project")
        .exits(0)
        .prints("equivalent  1 mutant  Ten never comes.")
        .prints("item double, operator unary  outdated  stale");
    let report = scratch.report("mutare.out");
    assert_eq!(excluded(&report, "policy"), "made small unused");
    let listed = report["exclusions"].as_array().unwrap();
    assert_eq!(listed[0]["mutants"], json!([boundary["id"]]));
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| it["stale"] == true)),
        [false, false, false, true, true]
    );
    let built =
        scratch.files("cache").into_iter().filter(|(path, _)| path.ends_with("src/made.rs"));
    assert!(built.into_iter().all(|(_, code)| !String::from_utf8(code).unwrap().contains("::at(")));
    scratch.mutare("audit mutare.out project").exits(0);

    // A run of a part cannot tell whether an exclusion matches elsewhere, unless its files are gone.
    scratch.write("empty.diff", "");
    scratch.mutare("run project --in-diff empty.diff").exits(0);
    let listed = scratch.report("mutare.out")["exclusions"].take();
    let stale = listed.as_array().unwrap().iter().filter(|it| it["stale"] == true);
    assert_eq!(Vec::from_iter(stale.map(|it| text(it, "path"))), ["removed.rs"]);
}

#[test]
fn the_list_marks_what_a_run_excludes() {
    let code = "pub fn skipped() -> bool { true } // mutare:ignore
                pub fn risky(n: u8) -> u8 { unsafe { n + 1 } }
                pub fn asked(n: u8) { debug_assert!(n < 9); }";
    let scratch = Scratch::of_library(&format!("{LIBRARY}{code}"));
    let settings = "inline_skips = true\nmutate = ['debug_assert']\n\
                    exclusions = [{ item = 'unused', reason = 'dead' }]";
    scratch.write("project/mutare.toml", settings);
    scratch.mutare("run project").exits(0);
    let report = scratch.report("mutare.out");
    let with_a_reason = mutants(&report).filter(|it| it["verdict"] == "excluded");
    let reasons: Value = with_a_reason.map(|it| (text(it, "id"), text(it, "reason"))).collect();
    assert_eq!(list(&scratch, "project")["excluded"], reasons);
    let ran = scratch.mutare("list project").exits(0);
    ran.prints("(excluded: policy)").prints("(excluded: inline_skip)").prints("(excluded: unsafe)");
}

const ASKING: &str = r#"
pub fn same_line() -> bool { true } // mutare:ignore cannot be seen
/* mutare:ignore */
/// Docs come between.
pub fn next_line() -> bool { true }
// mutare:ignore-start
pub fn region() -> bool {
    true
}
// mutare:ignore-end
pub fn kept() -> &'static str { "
// mutare:ignore-file
" }
pub struct Type;
#[cfg_attr(any(), inline, mutants::skip)]
impl Type { pub fn method() -> bool { true } }
#[cfg_attr(any(), mutants::skip)]
mod declared;
mod file;
// mutare:ignore
pub struct Stale;
#[test] fn it() { assert!(!kept().is_empty()); }
"#;

#[test]
fn the_source_hides_mutants_only_when_the_policy_lets_it() {
    let scratch = Scratch::of_library(ASKING);
    scratch.write("project/src/declared.rs", "mod deeper;");
    scratch.write("project/src/declared/deeper.rs", "pub fn deeper() -> bool { true }");
    scratch.write(
        "project/src/file.rs",
        "\u{feff}pub fn file() -> bool { true }\r\n// mutare:ignore-file\r\n",
    );
    let ran = scratch.mutare("run project").exits(0);
    ran.says("asks to skip mutants at src/declared.rs:1")
        .says("and 5 more")
        .says("inline_skips = true");
    assert_eq!(scratch.report("mutare.out")["totals"]["excluded"], 0);

    scratch.write("project/mutare.toml", "inline_skips = true");
    scratch
        .mutare("run project")
        .exits(0)
        .prints("src/lib.rs:2  inline_skip")
        .prints("cannot be seen")
        .prints("src/lib.rs:20  inline_skip  stale");
    let report = scratch.report("mutare.out");
    assert_eq!(
        excluded(&report, "inline_skip"),
        "Type::method deeper file next_line region same_line"
    );
    let listed = report["exclusions"].as_array().unwrap();
    assert_eq!(listed.iter().filter(|it| it["stale"] == true).count(), 1);
}

#[test]
fn a_region_that_never_ends_does_not_hide_the_rest_of_its_file() {
    let scratch = Scratch::of_library(&format!("\n// mutare:ignore-start\n{LIBRARY}"));
    scratch.mutare("list project").exits(0).says("src/lib.rs:2");
    scratch.write("project/mutare.toml", "inline_skips = true");
    scratch.mutare("list project").exits(2).says("src/lib.rs:2: `mutare:ignore-start` has no");
}
