//! One build and one probe, made into a plan.

use std::collections::{BTreeSet, HashMap};

use mutare_languages::Metamutant;
use mutare_schema::{Ordinal, Plan, ReachIndex, Route, Sighting, TestIndex, Verdict};

use crate::probe::{Probed, Prober};
use crate::{Checkout, Floor, PlanError, Progress, quarantine};

/// The plan has one shard. The metamutant is returned so that this process need not build again.
pub fn plan(
    checkout: &Checkout,
    jobs: usize,
    progress: &dyn Progress,
) -> Result<(Plan, Metamutant), PlanError> {
    let (map, policy) = (&checkout.manifest.map, &checkout.manifest.policy);
    progress.phase("Building", None);
    let mut metamutant = checkout.program.build(&checkout.workshop, policy, None)?;
    let excluded = |it| Some((it, Verdict::Excluded(checkout.manifest.excludes(&map[it])?)));
    metamutant.settled.extend(map.ordinals().filter_map(excluded));
    let floor = Floor::new(metamutant.suite.as_ref(), jobs)?;
    let mut probed = Prober { floor: &floor, budgets: policy.budgets, progress }
        .probe(&quarantine::without(&policy.quarantine, metamutant.suite.groups()))?;
    drop(floor);
    for Probed { test, reached } in &mut probed {
        if let Some(reached) = reached {
            reached.extend(metamutant.suite.shared_hits(&test.name));
            reached.sort();
            reached.dedup();
        }
    }

    let names: Vec<_> = probed.iter().map(|probed| probed.test.name.as_str()).collect();
    let mut points = metamutant.suite.sightings(&names);
    points.resize(map.point_count(), Sighting::NotInstrumented);

    let strays: BTreeSet<Ordinal> = metamutant.suite.stray_hits()?.into_iter().collect();
    if !strays.is_empty() {
        tracing::warn!(
            "{} mutants are reached by a process that has left both its test's environment and its \
             process group; no switch works there, so they are unmeasured unless another test kills them",
            strays.len()
        );
    }

    let mut distinct = HashMap::new();
    let mut reach = Vec::new();
    let routes =
        map.ordinals().zip(tests_by_mutant(&probed, map.mutants.len())).map(|(mutant, tests)| {
            match metamutant.settled.get(&mutant) {
                Some(verdict) => Route::Settled(*verdict),
                None if tests.is_empty() && !strays.contains(&mutant) => {
                    Route::Settled(Verdict::NoCoverage)
                }
                None => {
                    let index = *distinct.entry(tests).or_insert_with_key(|tests| {
                        reach.push(tests.clone());
                        ReachIndex(reach.len() as u32 - 1)
                    });
                    if strays.contains(&mutant) {
                        Route::KillOnly(index)
                    } else {
                        Route::Tests(index)
                    }
                }
            }
        });
    let routes = routes.collect();
    let plan = Plan {
        run: checkout.identities.run,
        leads: Vec::new(),
        tests: probed.into_iter().map(|probed| probed.test).collect(),
        reach,
        routes,
        points,
        shards: vec![map.ordinals().collect()],
        layout: metamutant.layout.clone(),
    };
    Ok((plan, metamutant))
}

fn tests_by_mutant(probed: &[Probed], mutants: usize) -> Vec<Vec<TestIndex>> {
    let mut tests = vec![Vec::new(); mutants];
    for (index, Probed { test, reached }) in (0..).map(TestIndex).zip(probed) {
        match reached {
            Some(reached) => reached.iter().for_each(|mutant| tests[mutant.index()].push(index)),
            None => {
                tracing::warn!(
                    "the probe record of `{}` is damaged, so it runs for every mutant",
                    test.name
                );
                tests.iter_mut().for_each(|tests| tests.push(index));
            }
        }
    }
    tests
}

#[cfg(test)]
mod tests {
    use mutare_schema::{Company, ProbedTest};

    use super::*;

    #[test]
    fn a_test_whose_record_is_in_doubt_runs_for_every_mutant() {
        let test = ProbedTest { name: "t".into(), steps: 0, micros: 0, company: Company::Any };
        let probed = [Some(vec![Ordinal(1)]), None, Some(vec![])]
            .map(|reached| Probed { test: test.clone(), reached });
        assert_eq!(
            tests_by_mutant(&probed, 2),
            [vec![TestIndex(1)], vec![TestIndex(0), TestIndex(1)]]
        );
    }
}
