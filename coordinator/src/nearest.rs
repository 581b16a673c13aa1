//! The tests that a user would look at first for a mutant.

use mutare_schema::{NearestTests, Ordinal, Route, TestIndex};

use crate::probe::Probe;
use crate::routing::Routing;

const NAMED: usize = 3;

/// A test that reaches little is most likely about what it does reach.
pub(crate) fn nearest_tests(probe: &Probe, routing: &Routing) -> Vec<NearestTests> {
    let steady = (0..).map(TestIndex).zip(&probe.tests).filter(|(_, it)| !it.test.varies);
    let mut tests = Vec::from_iter(
        steady.filter_map(|(index, it)| Some((it.trace.reached.as_ref()?, &it.test.name, index))),
    );
    tests.sort_by_key(|(reached, name, _)| (reached.len(), *name));
    let mut nearest = vec![Vec::new(); routing.routes.len()];
    for (reached, _, test) in tests {
        for mutant in reached.iter().filter(|it| it.index() < routing.routes.len()) {
            let known = &mut nearest[mutant.index()];
            known.extend((known.len() < NAMED).then_some(test));
        }
    }
    let entry = |(mutant, tests): (Ordinal, Vec<_>)| match routing.routes[mutant.index()] {
        Route::Tests(reach) if !tests.is_empty() => {
            Some(NearestTests { alike: routing.reach[reach.index()].is_empty(), tests, mutant })
        }
        _ => None,
    };
    (0..).map(Ordinal).zip(nearest).filter_map(entry).collect()
}
