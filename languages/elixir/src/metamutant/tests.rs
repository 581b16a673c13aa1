//! Recovery against a fake compiler: the layout, the verdicts and the number of builds.

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::LanguageError;
use mutare_schema::{Layout, Ordinal, Policy, Verdict};

use super::compiler::{CompileResult, Compiler, Question};
use super::find_layout;
use crate::survey::Catalog;
use crate::tests::survey;

/// Line `n + 1` has mutant `n` and one mark.
const SOURCE: &str = "def a, do: true\ndef b, do: true\ndef c, do: true\ndef d, do: true";
const NOWHERE: &str = "** (CompileError) cannot compile module M";

struct Fake<'a> {
    catalog: &'a Catalog,
    /// The output of a build that fails.
    failure: &'a dyn Fn(&Layout) -> Option<&'static str>,
    unviable: &'a [u32],
    builds: usize,
}

impl Compiler for Fake<'_> {
    fn build(&mut self, layout: &Layout) -> Result<CompileResult, LanguageError> {
        self.builds += 1;
        let switched = self.catalog.map.ordinals().filter(|it| !layout.absent.contains(it));
        Ok(CompileResult {
            failure: (self.failure)(layout).map(str::to_owned),
            compiled: switched.map(|it| self.catalog.keys[it.index()]).collect(),
            files: ["m.ex".to_owned()].into(),
            ..CompileResult::default()
        })
    }

    fn answer(&mut self, questions: &[Question]) -> Result<Vec<Vec<bool>>, LanguageError> {
        let fails = |version: &String| {
            let edited = version.lines().position(|line| line.ends_with("false"));
            edited.is_some_and(|line| self.unviable.contains(&(line as u32)))
        };
        Ok(questions.iter().map(|it| it.versions[1..].iter().map(fails).collect()).collect())
    }
}

type Recovered = Result<(Layout, BTreeMap<Ordinal, Verdict>), LanguageError>;

/// Also gives the number of builds.
fn recover(
    unviable: &[u32],
    failure: impl Fn(&Layout) -> Option<&'static str>,
) -> (Recovered, usize) {
    let catalog = survey(&[("m.ex", SOURCE)]).unwrap();
    assert_eq!(Vec::from_iter(catalog.map.mutants.iter().map(|it| it.line)), [1, 2, 3, 4]);
    let mut fake = Fake { catalog: &catalog, failure: &failure, unviable, builds: 0 };
    (find_layout(&catalog, &mut fake, &Policy::default()), fake.builds)
}

fn only(mutant: u32) -> BTreeSet<Ordinal> {
    [Ordinal(mutant)].into()
}

fn has(layout: &Layout, mutant: u32) -> bool {
    !layout.absent.contains(&Ordinal(mutant))
}

#[test]
fn a_metamutant_that_compiles_is_built_once() {
    let (recovered, builds) = recover(&[], |_| None);
    assert_eq!((recovered.unwrap(), builds), ((Layout::default(), [].into()), 1));
}

#[test]
fn a_mutant_that_the_error_points_at_costs_one_more_build() {
    let error = "error: undefined variable\n  m.ex:3:2002: M.c/0";
    let (recovered, builds) = recover(&[2], |layout| has(layout, 2).then_some(error));
    let layout = Layout { absent: only(2), ..Layout::default() };
    assert_eq!(
        (recovered.unwrap(), builds),
        ((layout, [(Ordinal(2), Verdict::Unviable)].into()), 2)
    );
}

#[test]
fn a_viable_mutant_whose_switch_does_not_compile_is_tried_in_a_wide_one() {
    let fails = |layout: &Layout| has(layout, 2) && !layout.wide.contains(&Ordinal(2));
    let (recovered, builds) = recover(&[], |it| fails(it).then_some("error: m.ex:3:2002"));
    let layout = Layout { wide: only(2), ..Layout::default() };
    assert_eq!((recovered.unwrap(), builds), ((layout, [].into()), 3));
}

#[test]
fn an_error_that_points_nowhere_is_traced_to_its_mutant_by_halves() {
    let (recovered, builds) = recover(&[2], |layout| has(layout, 2).then_some(NOWHERE));
    let layout = Layout { absent: only(2), ..Layout::default() };
    // All, the plain source, the marks alone, all again, the first one, two and three, and the rest.
    assert_eq!(
        (recovered.unwrap(), builds),
        ((layout, [(Ordinal(2), Verdict::Unviable)].into()), 8)
    );
}

#[test]
fn an_error_that_points_nowhere_is_traced_to_its_mark_by_halves() {
    // Each function has two cells, so this is the mark of the third.
    let (recovered, builds) = recover(&[], |it| (!it.unprobed.contains(&4)).then_some(NOWHERE));
    let layout = Layout { unprobed: [4].into(), ..Layout::default() };
    // All, the plain source, no mutants, two marks, three marks, the other marks, and all mutants.
    assert_eq!((recovered.unwrap(), builds), ((layout, [].into()), 7));
}

#[test]
fn a_broken_original_is_reported_with_its_own_error_after_two_builds() {
    let is_original = |layout: &Layout| layout.absent.len() == 4 && layout.unprobed.len() == 4;
    let (recovered, builds) =
        recover(&[], |it| Some(if is_original(it) { "own" } else { NOWHERE }));
    let Err(LanguageError::Broken(output)) = recovered else { panic!("{recovered:?}") };
    assert_eq!((output.as_str(), builds), ("own", 2));
}
