//! From traces to the tests that each mutant needs, and to what was seen of each point. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use mutare_language::{BuildOutput, TestScope};
use mutare_schema::{Ordinal, Route, Sighting, TestIndex, Verdict};

use crate::probe::{Probe, Probed};
use crate::reach::ReachSets;

/// The fields of a plan that have these names.
pub(crate) struct Routing {
    pub(crate) routes: Vec<Route>,
    pub(crate) reach: Vec<Vec<TestIndex>>,
    pub(crate) alike: Vec<(Ordinal, u32)>,
}

pub(crate) fn route(output: &BuildOutput, probe: &Probe, mutants: usize) -> Routing {
    let strays: BTreeSet<_> = probe.strays.reached.iter().flatten().collect();
    if !strays.is_empty() {
        tracing::warn!(
            "{} mutants are reached by a process that has left both its test's environment and its \
             process group; no switch works there, so they are unmeasured unless another test kills them",
            strays.len()
        );
    }
    let all = || (0..mutants as u32).map(Ordinal);
    let (mut reach, mut alike) = (ReachSets::new(mutants), BTreeMap::<Ordinal, u32>::new());
    for (index, Probed { test, trace, .. }) in (0..).map(TestIndex).zip(&probe.tests) {
        let Some(reached) = &trace.reached else {
            tracing::warn!(
                "the probe record of `{}` is damaged, so it runs for every mutant",
                test.name
            );
            all().for_each(|mutant| reach.add(mutant, index));
            continue;
        };
        let unmoved = if test.varies { &[][..] } else { &trace.alike };
        unmoved.iter().for_each(|&mutant| *alike.entry(mutant).or_default() += 1);
        let moved = reached.iter().copied().filter(|it| unmoved.binary_search(it).is_err());
        let mut selected: Vec<_> =
            moved.chain(output.tests.selecting(&test.name, &probe.shared)).collect();
        selected.sort();
        selected.dedup();
        selected.into_iter().for_each(|mutant| reach.add(mutant, index));
    }

    let route = |mutant| match output.settled.get(&mutant) {
        Some(verdict) => Route::Settled(*verdict),
        None if strays.contains(&mutant) => Route::KillOnly(reach.position(mutant)),
        None if reach.is_empty(mutant) && !alike.contains_key(&mutant) => {
            Route::Settled(Verdict::NoCoverage)
        }
        None => Route::Tests(reach.position(mutant)),
    };
    let routes = all().map(route).collect();
    Routing { routes, reach: reach.into_sets(), alike: alike.into_iter().collect() }
}

/// Empty if the build records no points.
pub(crate) fn sightings(output: &BuildOutput, probe: &Probe) -> Vec<Sighting> {
    if output.layout.untouched {
        return Vec::new();
    }
    // What a varying test reached, it may miss in the next run.
    let of_tests =
        probe.tests.iter().map(|it| it.trace.cells.as_deref().filter(|_| !it.test.varies));
    // A record that was damaged in any run, even one that was repeated, leaves a doubt.
    let is_whole = !probe.shared.contains_key(&TestScope::All);
    let unowned = output.tests.start.iter().chain([&probe.strays]);
    let unowned = unowned.map(|it| it.cells.as_deref().filter(|_| is_whole));
    output.tests.points.sightings(of_tests.chain(unowned))
}

#[cfg(test)]
mod tests {
    use mutare_language::Trace;
    use mutare_language::points::{Cell, CellSource, FunctionPoints, SimplePoint};
    use mutare_schema::ProbedTest;

    use super::*;

    fn ordinals<T: FromIterator<Ordinal>>(numbers: &[u32]) -> T {
        numbers.iter().copied().map(Ordinal).collect()
    }

    /// Tests `0`, `1` and so on, each with the mutants that it reached.
    fn probe(reached: &[&[u32]]) -> Probe {
        let probed = |(name, reached): (usize, &&[u32])| Probed {
            test: ProbedTest { name: name.to_string(), ..ProbedTest::default() },
            trace: Trace { reached: Some(ordinals(reached)), ..Trace::empty() },
            ..Probed::default()
        };
        Probe {
            tests: reached.iter().enumerate().map(probed).collect(),
            shared: [].into(),
            strays: Trace::empty(),
        }
    }

    /// Each mutant's tests, or its verdict. A `!` marks one that can only be killed.
    #[track_caller]
    fn check(output: &BuildOutput, probe: &Probe, expected: &[&str]) -> Routing {
        let routing = route(output, probe, expected.len());
        let tests =
            |at: usize| String::from_iter(routing.reach[at].iter().map(|it| it.0.to_string()));
        let shown = routing.routes.iter().map(|route| match route {
            Route::Settled(verdict) => format!("{verdict:?}"),
            Route::Tests(reach) => tests(reach.index()),
            Route::KillOnly(reach) => tests(reach.index()) + "!",
        });
        assert_eq!(Vec::from_iter(shown), expected);
        routing
    }

    #[test]
    fn equal_sets_are_one_and_a_test_with_a_damaged_record_is_in_all() {
        let mut probe = probe(&[&[1, 3], &[], &[], &[1, 2, 3]]);
        check(&BuildOutput::default(), &probe, &["NoCoverage", "03", "3", "03"]);
        probe.tests[1].trace = Trace::default();
        assert_eq!(
            check(&BuildOutput::default(), &probe, &["1", "013", "13", "013"]).reach.len(),
            3
        );
    }

    #[test]
    fn a_test_is_spared_a_mutant_that_it_cannot_notice_unless_it_varies() {
        let mut probe = probe(&[&[0, 1], &[1]]);
        probe.tests[0].trace.alike = ordinals(&[0, 1]);
        let routing = check(&BuildOutput::default(), &probe, &["", "1"]);
        assert_eq!(routing.alike, [(Ordinal(0), 1), (Ordinal(1), 1)]);
        probe.tests[0].test.varies = true;
        assert_eq!(check(&BuildOutput::default(), &probe, &["0", "01"]).alike, []);
    }

    /// Its one point is recorded in cell 7.
    fn with_a_point() -> BuildOutput {
        let mut output = BuildOutput::default();
        let function = Some(SimplePoint { span: Default::default(), cell: Cell(0) });
        let found = FunctionPoints { function, ..FunctionPoints::default() };
        output.tests.points.add_file(&[found], vec![CellSource::Recorded(7)]);
        output
    }

    #[test]
    fn a_point_that_only_a_varying_test_hits_is_in_doubt() {
        let (output, mut probe) = (with_a_point(), probe(&[&[]]));
        probe.tests[0].trace.cells = Some(vec![7]);
        assert_eq!(sightings(&output, &probe), [Sighting::Hit]);
        probe.tests[0].test.varies = true;
        assert_eq!(sightings(&output, &probe), [Sighting::Doubtful]);
    }

    #[test]
    fn a_record_that_was_damaged_in_any_run_leaves_a_missed_point_in_doubt() {
        let (mut output, mut probe) = (with_a_point(), probe(&[&[]]));
        output.tests.start = Some(Trace::empty());
        assert_eq!(sightings(&output, &probe), [Sighting::Missed]);
        probe.shared.insert(TestScope::All, ordinals(&[0]));
        assert_eq!(sightings(&output, &probe), [Sighting::Doubtful]);
    }

    #[test]
    fn edits_shared_code_strays_and_the_build_all_have_their_say() {
        let (mut output, mut probe) = (BuildOutput::default(), probe(&[&[2, 3], &[]]));
        let file = TestScope::File("f".into());
        output.tests.edits = ordinals(&[0]);
        output.tests.scopes.insert("1".into(), vec![file.clone()]);
        output.settled.insert(Ordinal(3), Verdict::Unviable);
        probe.shared.insert(file, ordinals(&[1]));
        probe.strays.reached = Some(ordinals(&[2]));
        check(&output, &probe, &["01", "1", "0!", "Unviable"]);
    }
}
