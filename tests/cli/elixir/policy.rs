//! The policy, on a Mix project.

use super::{only_mutant, small};
use crate::tools;

const CODE: &str = r##"def unchanged?, do: true
def changed?, do: true
def named?, do: true
def asking?, do: true # mutare:ignore
def in_text?, do: true; @doc "# mutare:ignore"
def distrusted?, do: true"##;

const TESTS: &str = r#"assert Subject.changed?() and Subject.named?() and Subject.in_text?()
end
test "is red" do
refute Subject.distrusted?()"#;

#[test]
fn a_diff_exclusions_inline_skips_and_quarantine_all_apply() {
    let Some(_) = tools::find("mix") else { return };
    let scratch = small(CODE, TESTS);
    let added: String = CODE.lines().skip(1).map(|line| format!("+{line}\n")).collect();
    scratch
        .write("change.diff", format!("--- a/x\n+++ b/lib/subject.ex\n@@ -2,0 +3,5 @@\n{added}"));
    let settings = "inline_skips = true\nquarantine = ['SubjectTest test is red']\n\
                    exclusions = [{ item = 'Subject.named?/0', reason = 'trivial' }]";
    scratch.write("project/mutare.toml", settings);
    scratch.mutare("run project --in-diff change.diff").exits(0);

    let report = scratch.report("mutare.out");
    assert!(!report["mutants"].to_string().contains("unchanged?"));
    for (function, field, expected) in [
        ("changed?", "verdict", "killed"),
        ("named?", "reason", "policy"),
        ("asking?", "reason", "inline_skip"),
        ("in_text?", "verdict", "killed"),
        ("distrusted?", "verdict", "no_coverage"),
    ] {
        assert_eq!(only_mutant(&report, function)[field], expected, "{function}");
    }
}
