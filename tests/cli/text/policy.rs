//! The policy, on a text project.

use super::{mutare, scripted};
use crate::support::Scratch;

#[test]
fn a_diff_after_a_string_of_several_lines_is_measured_less_what_is_excluded() {
    let settings = "inline_skips = true\n\
                    exclusions = [{ path = 'limit.sh', operator = 'integer', reason = 'tuned' }]";
    let scratch = scripted(". ./limit.sh; result [ \"$limit\" = 1 ]", settings);
    let added = "+limit=1\n+other=2 # mutare:ignore\n";
    let source = "text=\"a\n# mutare:ignore-file\n\"\nlimit=1\nother=2 # mutare:ignore\n";
    scratch.write("project/limit.sh", source);
    scratch.write("change.diff", format!("--- limit.sh\n+++ limit.sh\n@@ -3,0 +4,2 @@\n{added}"));
    mutare(&scratch, &["run", "project", "--in-diff", "change.diff"]).exits(0);

    let report = scratch.report("mutare.out");
    let outcome = |mutant: &serde_json::Value| {
        format!("{} {}", mutant["line"], mutant.get("reason").unwrap_or(&mutant["verdict"]))
    };
    let mut outcomes: Vec<_> = report["mutants"].as_array().unwrap().iter().map(outcome).collect();
    outcomes.dedup();
    assert_eq!(outcomes, [r#"4 "killed""#, r#"4 "policy""#, r#"5 "inline_skip""#, r#"5 "policy""#]);
}

#[test]
fn init_in_a_subfolder_finds_the_settings_that_a_run_would_use() {
    let scratch = Scratch::of_library("");
    scratch.write("text/mutare.toml", "test_command = 'true'");
    scratch.write("text/package/code.py", "");
    scratch.mutare("init text/package").exits(2).says("exists already");
    assert!(!scratch.path("text/package/mutare.toml").exists());
}
