//! Recovery from failed builds, against a compiler that only searches the text.

use std::collections::BTreeSet;

use cargo_metadata::diagnostic::Diagnostic;
use mutare_language::{Engine, LanguageError};
use mutare_sandbox::Overlay;
use mutare_schema::{Ordinal, Policy};
use serde_json::json;

use crate::survey::Catalog;
use crate::{CompileResult, Compiler, Goal, KeptConstant, find_layout};

/// Its mutants are `-` and `*` for `+`, and `|` and `^` for `&`. None of them needs a trial.
const SOURCE: &str = "fn f(a: u8, b: u8) -> ! { let c = a; let d = b; g(a + b, c, a & b, d) }";

/// What the fake compiler rejects, besides the canary of a trial.
enum Rejects {
    Nothing,
    /// This text, with an error that points at it.
    At(&'static str),
    /// This text, with an error that points nowhere.
    Somewhere(&'static str),
}

struct Fake {
    rejects: Rejects,
    builds: usize,
}

impl Compiler for Fake {
    type Artifacts = ();

    fn compile(&mut self, files: Overlay, _: Goal) -> Result<CompileResult<()>, LanguageError> {
        self.builds += 1;
        let text = files.values().next().map_or(SOURCE, |bytes| str::from_utf8(bytes).unwrap());
        let mut diagnostics = errors_at(text, "= __mutare_unset", "E0381");
        let mut fails = false;
        match self.rejects {
            Rejects::Nothing => {}
            Rejects::At(wrong) => diagnostics.extend(errors_at(text, wrong, "E0277")),
            Rejects::Somewhere(wrong) => fails = text.contains(wrong),
        }
        let errors = (fails || !diagnostics.is_empty()).then(|| "rejected".to_owned());
        Ok(CompileResult { root: "/project".into(), errors, diagnostics, artifacts: () })
    }

    fn is_foreign(&self, _: &mutare_schema::RelPath) -> bool {
        false
    }

    fn markers(&self, (): &()) -> Result<BTreeSet<(usize, usize)>, LanguageError> {
        Ok([(0, 0)].into())
    }

    fn quoted(&self, (): &()) -> Result<crate::Quoted, LanguageError> {
        Ok(crate::Quoted::default())
    }

    fn remaps(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

fn errors_at(text: &str, wrong: &str, code: &str) -> Vec<Diagnostic> {
    let error = |(start, _)| {
        let span = json!({
            "file_name": "lib.rs", "byte_start": start, "byte_end": start + wrong.len(),
            "line_start": 1, "line_end": 1, "column_start": 1, "column_end": 1,
            "is_primary": true, "text": [],
        });
        let error = json!({
            "message": wrong, "code": { "code": code }, "level": "error",
            "spans": [span], "children": [],
        });
        serde_json::from_value(error).unwrap()
    };
    text.match_indices(wrong).map(error).collect()
}

/// How the search ends, as one line for each departure from narrow switches, and its builds.
fn search(rejects: Rejects) -> (Vec<String>, usize) {
    let catalog = crate::tests::survey(&[("lib.rs", SOURCE)]);
    let mut fake = Fake { rejects, builds: 0 };
    let outcome = describe(&catalog, &mut fake).unwrap_or_else(|error| vec![format!("{error:?}")]);
    (outcome, fake.builds)
}

fn describe(catalog: &Catalog, fake: &mut Fake) -> Result<Vec<String>, LanguageError> {
    let (policy, needs) = (Policy::default(), KeptConstant::named_in(String::new()));
    let found =
        find_layout(catalog, fake, &policy, Engine::Fastest, &needs, &BTreeSet::new(), &[].into())?;
    let layout = found.blueprint.layout();
    let name = |mutant: &Ordinal| &catalog.map[*mutant].replacement;
    let mut lines: Vec<_> = layout.wide.iter().map(|it| format!("{} is wide", name(it))).collect();
    lines.extend(layout.absent.iter().map(|it| format!("{} is absent", name(it))));
    lines.extend(found.settled.iter().map(|(it, verdict)| format!("{} is {verdict:?}", name(it))));
    lines.extend(layout.unprobed.iter().map(|mark| format!("mark {mark} is dropped")));
    Ok(lines)
}

#[track_caller]
fn check(rejects: Rejects, outcome: &[&str], builds: usize) {
    let outcome = outcome.iter().map(ToString::to_string).collect();
    assert_eq!(search(rejects), (outcome, builds));
}

#[test]
fn switches_that_all_compile_take_one_build() {
    check(Rejects::Nothing, &[], 1);
}

/// The builds: the switch, the trial, and the metamutant without the edit.
#[test]
fn an_edit_that_fails_its_trial_is_unviable() {
    check(Rejects::At("a * b"), &["* is absent", "* is Unviable"], 3);
}

/// Only a narrow switch puts brackets of its own around the edit.
#[test]
fn a_narrow_switch_that_does_not_compile_becomes_wide() {
    check(Rejects::At("(a * b)"), &["* is wide"], 3);
}

/// The builds: the switch, the original, one without marks, one without mutants, two halves, the
/// trial, and the wide switch.
#[test]
fn an_error_that_points_nowhere_is_found_by_bisection() {
    check(Rejects::Somewhere("(a | b)"), &["| is wide"], 8);
}

#[test]
fn culprits_that_lie_close_cost_fewer_builds_than_their_edits_will() {
    let function = |(n, operator)| format!("fn f{n}(a: u8) -> ! {{ g(a {operator} a) }}\n");
    let operators = std::iter::repeat_n('+', 100).chain(std::iter::repeat_n('&', 100));
    let catalog =
        crate::tests::survey(&[("lib.rs", &String::from_iter((0..).zip(operators).map(function)))]);
    let mut fake = Fake { rejects: Rejects::Somewhere("a * a"), builds: 0 };
    let outcome = describe(&catalog, &mut fake).unwrap();
    assert_eq!(outcome.iter().filter(|it| *it == "* is absent").count(), 100);
    assert!(outcome.len() < 300 && fake.builds < 100, "{} and {}", outcome.len(), fake.builds);
}

/// The builds: the marks, the original, one without marks, one with all, two parts, one without the
/// culprit, and the search's fresh start.
#[test]
fn a_mark_that_breaks_the_build_is_found_by_bisection() {
    check(Rejects::Somewhere("reach(5)"), &["mark 5 is dropped"], 8);
}

#[test]
fn a_broken_original_is_no_fault_of_a_mutant() {
    check(Rejects::Somewhere("fn f"), &[r#"Broken("rejected")"#], 2);
}
