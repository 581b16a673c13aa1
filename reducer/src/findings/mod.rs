//! The mutants that no test noticed, grouped by the test that they ask for, and the worst first.

mod explanation;
mod grouping;

use std::cmp::Reverse;
use std::collections::HashMap;

use mutare_schema::{Mutant, NearestTests, Ordinal, Plan, Report, Totals, Verdict};
use serde::{Deserialize, Serialize};

pub use self::explanation::Explanation;
use self::explanation::Outcomes;
pub(crate) use self::grouping::WHOLE_BODY;

pub struct Findings<'a> {
    pub(crate) report: &'a Report,
    pub(crate) ranked: Vec<Finding>,
    /// The mutants of each function that has a finding.
    functions: Vec<Vec<Ordinal>>,
    outcomes: Outcomes<'a>,
    plan: Option<&'a Plan>,
}

/// Mutants of one function that one more test is likely to kill.
pub struct Finding {
    pub(crate) kind: FindingKind,
    /// Never empty.
    pub(crate) mutants: Vec<Ordinal>,
    weight: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// The function's whole body can be replaced.
    Emptied,
    /// The survivors of one line or table, with any unreached code that the line guards.
    Survived,
    Unreached,
}

impl Finding {
    /// The mutant that stands for all.
    pub(crate) fn lead(&self) -> Ordinal {
        self.mutants[0]
    }
}

impl<'a> Findings<'a> {
    /// Without a plan, no tests are named, and fewer survivors are explained.
    pub fn new(report: &'a Report, plan: Option<&'a Plan>) -> Self {
        let (mut ranked, mut functions) = (Vec::new(), Vec::new());
        for function in by_function(&report.manifest.map.mutants) {
            let found = grouping::of_a_function(report, &function);
            functions.extend((!found.is_empty()).then_some(function));
            ranked.extend(found);
        }
        ranked.sort_by_key(|it| (Reverse(it.weight), it.kind, it.lead()));
        Self { report, ranked, functions, outcomes: Outcomes::of(report), plan }
    }

    pub(crate) fn mutant(&self, mutant: Ordinal) -> &'a Mutant {
        &self.report.manifest.map[mutant]
    }

    /// For a mutant of a finding.
    pub(crate) fn explain(&self, mutant: Ordinal) -> Explanation {
        match self.report.verdicts[mutant.index()] {
            Verdict::NoCoverage => Explanation::Unreached,
            _ => self.outcomes.explain_a_survivor(
                self.mutant(mutant),
                self.probed().get(self.position(mutant)).filter(|it| it.mutant == mutant),
            ),
        }
    }

    /// The tests that reach the mutant, or else those that come closest to it in its function.
    pub(crate) fn nearest_tests(&self, mutant: Ordinal) -> Vec<&'a str> {
        let (own, probed) = (self.mutant(mutant), self.probed());
        let before = probed[..probed.partition_point(|it| it.mutant <= mutant)].last();
        let before = before.filter(|it| {
            (&self.mutant(it.mutant).file, &self.mutant(it.mutant).item) == (&own.file, &own.item)
        });
        let tests = before.into_iter().flat_map(|it| &it.tests);
        tests.filter_map(|test| Some(&*self.plan?.tests[test.index()].name)).collect()
    }

    fn probed(&self) -> &'a [NearestTests] {
        self.plan.map_or(&[], |it| &it.nearest)
    }

    fn position(&self, mutant: Ordinal) -> usize {
        self.probed().partition_point(|it| it.mutant < mutant)
    }

    /// Each function that has a finding, by its first mutant.
    pub(crate) fn functions(&self) -> impl Iterator<Item = (&'a Mutant, Totals)> {
        self.functions.iter().map(|mutants| {
            let mut totals = Totals::default();
            mutants.iter().for_each(|it| totals.add(self.report.verdicts[it.index()]));
            (self.mutant(mutants[0]), totals)
        })
    }
}

/// In order of first appearance. A nested function does not cut the one around it in two.
fn by_function(mutants: &[Mutant]) -> impl Iterator<Item = Vec<Ordinal>> {
    let mut ordinals = (0..).map(Ordinal);
    mutants.chunk_by(|one, other| one.file == other.file).flat_map(move |file| {
        let (mut functions, mut places) =
            (Vec::<Vec<_>>::new(), HashMap::with_capacity(file.len()));
        for run in file.chunk_by(|one, other| one.item == other.item) {
            let place = *places.entry(&run[0].item).or_insert_with(|| {
                functions.push(Vec::new());
                functions.len() - 1
            });
            functions[place].extend(ordinals.by_ref().take(run.len()));
        }
        functions
    })
}
