use std::sync::Arc;

use mutare_language::{Build, BuildOutput, Suite, TestScope};
use mutare_schema::Digest;

use super::*;

/// Answers each probe by a rule, from the test's name and the number of its earlier runs.
struct Script {
    answer: fn(&str, u32) -> Outcome,
    /// Whether the first run of all writes to files that the jobs share.
    disturbs: bool,
    runs: Mutex<Vec<(String, Switch)>>,
}

impl Suite for Script {
    fn runner(self: Arc<Self>, _: usize) -> Result<Box<dyn Runner>, LanguageError> {
        Ok(Box::new(Job(self)))
    }

    fn is_disturbed(&self) -> bool {
        self.disturbs && self.runs.lock().len() == 1
    }
}

struct Job(Arc<Script>);

impl Runner for Job {
    fn run(&mut self, test: &str, switch: Switch, _: Allowance) -> Result<Outcome, LanguageError> {
        let mut runs = self.0.runs.lock();
        let earlier = runs.iter().filter(|(name, _)| name == test).count() as u32;
        runs.push((test.to_owned(), switch));
        Ok(Outcome { has_fired: switch != Switch::Probe, ..(self.0.answer)(test, earlier) })
    }
}

struct Silent;

impl Progress for Silent {
    fn phase(&self, _: &str, _: Option<usize>) {}
    fn add_steps(&self, _: usize) {}
    fn step(&self) {}
}

fn script(answer: fn(&str, u32) -> Outcome) -> Script {
    Script { answer, disturbs: false, runs: Mutex::default() }
}

/// A pass that reaches one mutant.
fn reaching(mutant: u32) -> Outcome {
    let digest = Some(Digest::of_content(&mutant.to_le_bytes()));
    let trace = Trace { digest, reached: Some(vec![Ordinal(mutant)]), ..Trace::empty() };
    Outcome { trace, ..Outcome::of(Status::Passed) }
}

fn failure() -> Outcome {
    Outcome::of(Status::Failed(Cause::Failed))
}

/// Probes one group. `runs` has each test's number of probes, and of runs with a mutant on.
#[track_caller]
fn check(
    script: Script,
    jobs: usize,
    ways: &[&[&str]],
    runs: &[(&str, usize, usize)],
) -> Result<Probe, PlanError> {
    let script = Arc::new(script);
    let build = Build { output: BuildOutput::default(), suite: script.clone(), first_runner: None };
    let pool = JobPool::open(build, jobs).unwrap();
    let ways = ways.iter().map(|way| way.iter().map(ToString::to_string).collect()).collect();
    let probe = Prober::new(&pool, Budgets::default(), true, &Silent).probe(&[TestGroup { ways }]);

    let mut counted = std::collections::BTreeMap::<&str, (usize, usize)>::new();
    let made = script.runs.lock();
    for (name, switch) in made.iter() {
        let (probes, on) = counted.entry(name).or_default();
        *(if *switch == Switch::Probe { probes } else { on }) += 1;
    }
    assert_eq!(Vec::from_iter(counted.into_iter().map(|(name, it)| (name, it.0, it.1))), runs);
    probe
}

/// Probes the one test `t`.
#[track_caller]
fn check_one(script: Script, jobs: usize, probes: usize, on: usize) -> Probed {
    check(script, jobs, &[&["t"]], &[("t", probes, on)]).unwrap().tests.remove(0)
}

fn traits(probed: &Probed) -> (Fixed, Concurrency, bool) {
    (probed.test.fixed, probed.test.concurrency, probed.test.varies)
}

#[test]
fn a_steady_test_runs_three_times_and_once_more_to_check_the_switch() {
    for jobs in [1, 2] {
        let probed = check_one(script(|_, _| reaching(4)), jobs, 3, 1);
        assert_eq!(traits(&probed), (Fixed::All, Concurrency::Any, false));
        assert_eq!(probed.trace, reaching(4).trace);
    }
}

#[test]
fn a_test_that_reaches_nothing_runs_once() {
    let idle = script(|_, _| Outcome { trace: Trace::empty(), ..Outcome::of(Status::Passed) });
    assert_eq!(traits(&check_one(idle, 1, 1, 0)), (Fixed::Randomness, Concurrency::Any, false));
}

#[test]
fn a_test_that_fails_once_varies_unless_another_job_may_be_the_cause() {
    let fails_first = || script(|_, earlier| if earlier == 0 { failure() } else { reaching(0) });
    let alone = check_one(fails_first(), 1, 2 + 2 + 6 + 16, 0);
    assert_eq!(traits(&alone), (Fixed::All, Concurrency::Any, true));
    let beside_others = check_one(fails_first(), 2, 2 + 2 + 6, 1);
    assert_eq!(traits(&beside_others), (Fixed::All, Concurrency::Alone, false));
}

#[test]
fn a_test_that_fails_only_beside_itself_runs_alone() {
    let clashes = script(|_, earlier| if earlier == 1 { failure() } else { reaching(0) });
    let probed = check_one(clashes, 2, 1 + 2 + 6 + 6, 1);
    assert_eq!(traits(&probed), (Fixed::All, Concurrency::Alone, false));
}

#[test]
fn a_test_whose_trace_varies_reaches_what_any_of_its_later_runs_did() {
    let probed = check_one(script(|_, earlier| reaching(earlier)), 1, 1 + 2 + 6 + 16, 0);
    assert_eq!(traits(&probed), (Fixed::All, Concurrency::Any, true));
    assert_eq!(probed.trace.reached, Some([0].into_iter().chain(3..25).map(Ordinal).collect()));
}

#[test]
fn a_group_whose_first_way_fails_is_run_in_its_next_way() {
    let answer = || script(|name, _| if name == "b" { failure() } else { reaching(0) });
    let runs = [("a", 1, 0), ("b", 5, 0), ("file", 3, 1)];
    let probe = check(answer(), 1, &[&["a", "b"], &["file"]], &runs).unwrap();
    assert_eq!(Vec::from_iter(probe.tests.iter().map(|it| &it.test.name)), ["file"]);

    let red = check(answer(), 1, &[&["a", "b"]], &runs[..2]);
    assert!(matches!(red, Err(PlanError::RedBaseline { test, .. }) if test == "b"));
}

#[test]
fn what_shared_code_reached_counts_even_in_a_run_that_was_discarded() {
    fn hits() -> SharedHits {
        [(TestScope::App("app".into()), [Ordinal(7)].into())].into()
    }
    let fills_a_cache = script(|_, earlier| {
        let mut outcome = reaching(0);
        outcome.trace.shared = if earlier == 0 { hits() } else { SharedHits::new() };
        outcome
    });
    let probe = check(Script { disturbs: true, ..fills_a_cache }, 1, &[&["t"]], &[("t", 4, 1)]);
    assert_eq!(probe.unwrap().shared, hits());
}
