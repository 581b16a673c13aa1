//! The attempt on one mutant: its tests, until one is confirmed to fail.

use std::time::{Duration, Instant};

use mutare_language::{LanguageError, Runner};
use mutare_runner::{
    JobPool, Judgement, KillCheck, ProbeOrigin, Ranking, SupportingTest, TrustLevel, Work,
};
use mutare_schema::{AttemptId, Kill, Manifest, Note, Ordinal, Plan, Route, TestIndex, Verdict};
use mutare_store::without_variables;

use crate::WorkError;

const NOTED_TESTS: usize = 8;
const NOTED_OUTPUT_BYTES: usize = 2000;

pub(crate) struct Measured {
    pub(crate) mutant: Ordinal,
    pub(crate) verdict: Verdict,
    /// `None` when no test had to run.
    pub(crate) note: Option<Note>,
    /// The killer, or a test that ran the mutant and passed.
    pub(crate) support: Option<SupportingTest>,
}

/// Why a bundle could not give a mutant its verdict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Left {
    NeedsABuild,
    /// How a test does not do here what it did for the planner.
    TestDiffers(String),
}

impl Measured {
    pub(crate) fn settled(mutant: Ordinal, verdict: Verdict) -> Self {
        Self { mutant, verdict, note: None, support: None }
    }

    pub(crate) fn work(&self, plan: &Plan) -> Work {
        match self.note.as_ref().map(|note| Duration::from_micros(note.micros)) {
            None => Work::Nothing,
            Some(time) if plan.needs_a_build(self.mutant) => Work::Build(time),
            Some(time) => Work::Tests(time),
        }
    }
}

pub(crate) struct AttemptRunner<'a> {
    manifest: &'a Manifest,
    plan: &'a Plan,
    pub(crate) pool: &'a JobPool,
    probe: ProbeOrigin,
    kill_check: KillCheck<'a>,
    pub(crate) ranking: Ranking<'a>,
}

impl<'a> AttemptRunner<'a> {
    pub(crate) fn new(
        manifest: &'a Manifest,
        plan: &'a Plan,
        pool: &'a JobPool,
        probe: ProbeOrigin,
    ) -> Self {
        let kill_check = KillCheck::new(pool, &plan.tests, manifest.policy.budgets, probe);
        Self { manifest, plan, pool, probe, kill_check, ranking: Ranking::of(&manifest.map, plan) }
    }

    pub(crate) fn has_lost_trust(&self, support: SupportingTest) -> bool {
        self.kill_check.support(support.test) != support
    }

    pub(crate) fn attempt(
        &self,
        runner: &mut dyn Runner,
        mutant: Ordinal,
    ) -> Result<Measured, WorkError> {
        let (reach, doubt) = match self.plan.routes[mutant.index()] {
            Route::Settled(verdict) => return Ok(Measured::settled(mutant, verdict)),
            Route::Tests(reach) => (reach, None),
            Route::KillOnly(reach) => {
                (reach, Some("it is reached in a process where no switch works".to_owned()))
            }
        };
        let started = Instant::now();
        let mut note = Note {
            kill: None,
            alike: self.plan.alike_tests(mutant).try_into().ok(),
            doubt,
            flaky: Vec::new(),
            tests: Vec::new(),
            micros: 0,
            attempt: AttemptId::new(self.plan.run, self.manifest.map[mutant].id),
            test_count: 0,
        };
        let passed = scouted_passes(self.plan, mutant);
        passed.iter().for_each(|&test| self.note_test(test, &mut note));
        let mut order = self.order(mutant, &self.plan.reach[reach.index()]);
        order.retain(|&test| {
            !passed.contains(&test) || self.kill_check.support(test).level == TrustLevel::Doubted
        });

        let (verdict, support) = self.try_in_turn(runner, mutant, &order, &mut note)?;
        note.doubt = note.doubt.filter(|_| verdict == Verdict::Unmeasured);
        note.micros = started.elapsed().as_micros() as u64;
        Ok(Measured { mutant, verdict, note: Some(note), support })
    }

    /// `None` if the error ends the worker.
    pub(crate) fn leaves_for(&self, error: &WorkError) -> Option<Left> {
        match error {
            _ if self.probe != ProbeOrigin::Bundled => None,
            WorkError::Language(LanguageError::NeedsCompiler) => Some(Left::NeedsABuild),
            WorkError::Language(LanguageError::TestDiffers(how)) => {
                Some(Left::TestDiffers(how.clone()))
            }
            _ => None,
        }
    }

    fn varies(&self, test: TestIndex) -> bool {
        self.kill_check.support(test).level == TrustLevel::Varies
    }

    /// The tests that need least setting up go first, and of those the likely killers. Those that
    /// vary kill nothing, and go last.
    fn order(&self, mutant: Ordinal, tests: &[TestIndex]) -> Vec<TestIndex> {
        let (suite, probed) = (&self.pool.suite, &self.plan.tests);
        let confirming_runs = |test| self.kill_check.confirming_runs(test);
        let mut order =
            self.ranking.order(&self.manifest.map[mutant], tests, probed, confirming_runs);
        order.sort_by_cached_key(|&it| (self.varies(it), suite.setup(&probed[it.index()], mutant)));
        order
    }

    fn try_in_turn(
        &self,
        runner: &mut dyn Runner,
        mutant: Ordinal,
        order: &[TestIndex],
        note: &mut Note,
    ) -> Result<(Verdict, Option<SupportingTest>), WorkError> {
        let mut scouted =
            scouted_passes(self.plan, mutant).iter().map(|&it| self.kill_check.support(it));
        let mut support = scouted.find(|it| it.level == TrustLevel::Steady);
        let mut unavailable = None;
        for (position, &test) in order.iter().enumerate() {
            let name = &self.plan.tests[test.index()].name;
            // A test that varies can only stand in the way of `survived`, which is ruled out already.
            let may_survive = note.doubt.is_none() && (support.is_some() || note.alike.is_some());
            if position > 0 && !may_survive && order[position..].iter().all(|&it| self.varies(it)) {
                note.flaky.push(name.clone());
                break;
            }
            self.note_test(test, note);
            let as_trusted = self.kill_check.support(test);
            let judgement = match self.kill_check.run(runner, test, mutant) {
                // Another test may still kill the mutant.
                Err(error @ (LanguageError::NeedsCompiler | LanguageError::TestDiffers(_)))
                    if self.probe == ProbeOrigin::Bundled =>
                {
                    unavailable = Some(error);
                    continue;
                }
                judgement => judgement?,
            };
            if self.kill_check.has_misbehaved(test) {
                note.flaky.push(name.clone());
            }
            match judgement {
                Judgement::Passes => support = support.or(Some(as_trusted)),
                Judgement::MayPass => {}
                Judgement::ProvesNothing(why) => note.doubt = Some(format!("`{name}` {why}")),
                Judgement::Unviable => return Ok((Verdict::Unviable, None)),
                Judgement::NotLoaded => return Ok((Verdict::NoCoverage, None)),
                Judgement::Kills(cause, output) => {
                    note.kill = Some(Kill { test: name.clone(), cause, output: tail(&output) });
                    self.ranking.learn(&self.manifest.map[mutant], &order[..=position]);
                    return Ok((Verdict::Killed, Some(as_trusted)));
                }
            }
        }
        unavailable.map_or(Ok(()), Err)?;
        // A test in which the probe saw the mutant compute the original's values counts as a pass.
        if support.is_none() && note.alike.is_none() {
            note.doubt.get_or_insert_with(|| match note.flaky.first() {
                Some(test) => format!("no test but the flaky `{test}` was seen to run it"),
                None => "no test was seen to run it".to_owned(),
            });
        }
        Ok(if note.doubt.is_some() {
            (Verdict::Unmeasured, None)
        } else {
            (Verdict::Survived, support)
        })
    }

    fn note_test(&self, test: TestIndex, note: &mut Note) {
        note.test_count += 1;
        if note.tests.len() < NOTED_TESTS {
            note.tests.push(self.plan.tests[test.index()].name.clone());
        }
    }
}

/// The tests that a scout saw pass with the mutant on, which nobody need run again.
fn scouted_passes(plan: &Plan, mutant: Ordinal) -> &[TestIndex] {
    let found = plan.leads.binary_search_by_key(&mutant, |lead| lead.mutant);
    found.map_or(&[], |position| &plan.leads[position].passed)
}

fn tail(output: &str) -> String {
    let output = without_variables(output);
    output[output.ceil_char_boundary(output.len().saturating_sub(NOTED_OUTPUT_BYTES))..].to_owned()
}

#[cfg(test)]
mod tests;
