//! A first look at the mutants, so that shards can be balanced.
//!
//! A kill costs about three test runs and a survivor all of its tests, and no probe can tell which
//! a mutant will be. Running its few likeliest killers nearly can. A failure here is no kill
//! until a worker confirms it.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use mutare_language::{Allowance, LanguageError, Runner, Status, Switch};
use mutare_runner::{Footprint, JobPool, Progress, Ranking};
use mutare_schema::{Manifest, Ordinal, Plan, Route, ScoutResult, Shown, TestIndex};

use crate::{PlanError, Planned};

/// Every worker waits for the plan, so scouting for longer than a shard takes cannot pay.
const LONGEST_SCOUTING: Duration = Duration::from_secs(20);

/// Each round takes the mutants that are still alive through so many 256ths of their tests, and
/// at least so many tests. Even one test tells a runaway from a quick kill.
const ROUNDS: [Round; 5] = [Round(1, 1), Round(4, 2), Round(16, 4), Round(48, 8), LAST_ROUND];
const LAST_ROUND: Round = Round(128, 32);

#[derive(Clone, Copy, PartialEq, Eq)]
struct Round(usize, usize);

#[derive(Clone)]
struct ScoutState<'a> {
    mutant: Ordinal,
    tests: &'a [TestIndex],
    passed: Vec<TestIndex>,
    /// The tests of `passed` that ran the mutant's code, and do not vary.
    supports: Vec<TestIndex>,
    spent: Duration,
    /// The test that failed, and how long confirming that will take.
    failed: Option<(TestIndex, Duration)>,
}

struct Scout<'a> {
    manifest: &'a Manifest,
    plan: &'a Plan,
    pool: &'a JobPool,
    ranking: Ranking<'a>,
    deadline: Instant,
}

/// Adds to the plan's leads. Scouting starts no test once it has taken as long as `planning` did.
pub fn scout(
    manifest: &Manifest,
    Planned { plan, pool, .. }: &mut Planned,
    planning: Duration,
    progress: &dyn Progress,
) -> Result<(), PlanError> {
    let mut states = candidates(plan);
    let Some(pool) = pool.as_ref().filter(|_| !states.is_empty()) else { return Ok(()) };
    progress.phase("Scouting", None);
    let deadline = Instant::now() + planning.min(LONGEST_SCOUTING);
    let scout = Scout { manifest, plan, pool, ranking: Ranking::default(), deadline };
    for round in ROUNDS {
        states = pool.map(&states, |runner, it| scout.follow(runner, it, round))?;
    }
    let leads: Vec<ScoutResult> = states.iter().filter_map(ScoutState::lead).collect();
    plan.leads.extend(leads);
    plan.leads.sort_by_key(|lead| lead.mutant);
    Ok(())
}

/// The dearest mutants go first, since they upset a shard the most.
fn candidates(plan: &Plan) -> Vec<ScoutState<'_>> {
    let states = (0..).map(Ordinal).zip(&plan.routes).filter_map(|(mutant, route)| {
        let Route::Tests(reach) = route else { return None };
        let tests = &plan.reach[reach.index()];
        let has_a_lead = plan.leads.binary_search_by_key(&mutant, |it| it.mutant).is_ok();
        let is_worth_it = !plan.needs_a_build(mutant) && !has_a_lead;
        let (passed, supports, spent, failed) = Default::default();
        is_worth_it.then_some(ScoutState { mutant, tests, passed, supports, spent, failed })
    });
    let mut states: Vec<_> = states.collect();
    let micros =
        |state: &ScoutState| state.tests.iter().map(|it| plan.tests[it.index()].micros).sum();
    // Rounded, so that neighbours stay together and teach each other their killers.
    states.sort_by_cached_key(|state| Reverse(u64::checked_ilog2(micros(state))));
    states
}

impl Scout<'_> {
    fn follow<'b>(
        &self,
        runner: &mut dyn Runner,
        state: &ScoutState<'b>,
        round @ Round(share, least): Round,
    ) -> Result<ScoutState<'b>, LanguageError> {
        let mut state = state.clone();
        let goal = (state.tests.len() * share / 256).max(least).min(state.tests.len());
        let wanted = goal.saturating_sub(state.passed.len());
        if state.failed.is_some() || wanted == 0 || Instant::now() > self.deadline {
            return Ok(state);
        }
        let mutant = &self.manifest.map[state.mutant];
        let mut order = self.ranking.order(mutant, state.tests, &self.plan.tests, |_| 0);
        order.retain(|test| !state.passed.contains(test));
        // Tests with large step budgets go first, since an endless loop there costs the most.
        if round == LAST_ROUND {
            let budgets = &self.manifest.policy.budgets;
            let steps = |test: &TestIndex| {
                Allowance::for_test(&self.plan.tests[test.index()], budgets).steps
            };
            order.sort_by_key(|test| Reverse(steps(test)));
        }
        for index in order.into_iter().take(wanted).take_while(|_| Instant::now() <= self.deadline)
        {
            let (test, on) = (&self.plan.tests[index.index()], Switch::On(state.mutant));
            let allowance = Allowance::for_test(test, &self.manifest.policy.budgets);
            let (outcome, _) =
                self.pool.run(runner, &test.name, on, allowance, test.concurrency)?;
            if outcome.status != Status::Passed {
                self.ranking.learn(mutant, &[&state.passed[..], &[index]].concat());
                let confirmed = outcome.elapsed * 2 + Duration::from_micros(test.micros);
                state.failed = Some((index, confirmed));
                break;
            }
            state.passed.push(index);
            if outcome.has_fired && !test.varies {
                state.supports.push(index);
                if let Some(recorder) = &self.pool.recorder {
                    recorder.note(state.mutant, &test.name, Shown::Pass, Footprint::of(&outcome));
                }
            }
            state.spent += outcome.elapsed;
        }
        Ok(state)
    }
}

impl ScoutState<'_> {
    /// `None` if no test was run, so that the probe says as much.
    fn lead(&self) -> Option<ScoutResult> {
        let (killer, expected) = match (self.failed, self.passed.len() as u32) {
            (Some((test, confirmed)), _) => (Some(test), confirmed),
            (None, 0) => return None,
            // A mutant that has passed half of its tests will likely pass the rest.
            (None, passed) => {
                let all = self.tests.len() as u32;
                (None, self.spent * (all / 2).min(all - passed) / passed)
            }
        };
        let passed = if killer.is_some() { Vec::new() } else { self.supports.clone() };
        let micros = expected.as_micros() as u64;
        Some(ScoutResult { killer, micros, mutant: self.mutant, passed })
    }
}
