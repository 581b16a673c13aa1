use std::sync::Arc;
use std::time::Duration;

use mutare_language::{
    Allowance, Build, BuildOutput, LanguageError, Outcome, Status, Suite, Switch, Trace,
};
use mutare_schema::{Cause, Digest, ProbedTest, ReachIndex, samples};
use parking_lot::Mutex;

use super::*;

const PASS: Status = Status::Passed;
const FAIL: Status = Status::Failed(Cause::Failed);
const TIME: Status = Status::Failed(Cause::Time);
const SIGNAL: Status = Status::Signalled(9);

/// One run, as a script sees it.
#[derive(Clone, Copy)]
struct Run {
    is_first_test: bool,
    is_on: bool,
    /// How many runs of this test, with the mutant on or with it off, came before.
    earlier: usize,
}

/// Answers each run by a rule, so that a sequence which no real test repeats can be judged.
struct Script<F> {
    answer: F,
    runs: Mutex<Vec<(bool, bool)>>,
    elapsed: Duration,
    fires: bool,
    trace: Digest,
    probe: ProbeOrigin,
    jobs: usize,
    /// Whether the probe saw the first test vary, and the second.
    vary: [bool; 2],
}

impl<F: Fn(Run) -> Status + Send + Sync + 'static> Suite for Script<F> {
    fn runner(self: Arc<Self>, _: usize) -> Result<Box<dyn Runner>, LanguageError> {
        Ok(Box::new(Job(self)))
    }
}

struct Job<F>(Arc<Script<F>>);

impl<F: Fn(Run) -> Status + Send + Sync> Runner for Job<F> {
    fn run(&mut self, test: &str, switch: Switch, _: Allowance) -> Result<Outcome, LanguageError> {
        let (is_first_test, is_on) = (test == "first", matches!(switch, Switch::On(_)));
        let Self(script) = self;
        let mut runs = script.runs.lock();
        let earlier = runs.iter().filter(|it| **it == (is_first_test, is_on)).count();
        runs.push((is_first_test, is_on));
        Ok(Outcome {
            elapsed: script.elapsed,
            has_fired: is_on && script.fires,
            trace: Trace { digest: Some(script.trace), ..Trace::empty() },
            ..Outcome::of((script.answer)(Run { is_first_test, is_on, earlier }))
        })
    }
}

fn script<F: Fn(Run) -> Status + Send + Sync + 'static>(answer: F) -> Script<F> {
    let (runs, elapsed) = Default::default();
    Script {
        answer,
        runs,
        elapsed,
        fires: true,
        trace: planned(),
        probe: ProbeOrigin::Own,
        jobs: 1,
        vary: [false; 2],
    }
}

fn planned() -> Digest {
    Digest::of_content(b"planned")
}

/// Tries one mutant that two tests reach.
fn attempt(
    script: Script<impl Fn(Run) -> Status + Send + Sync + 'static>,
) -> Result<Measured, WorkError> {
    let manifest = samples::manifest(1);
    let test = |name: &str, varies| ProbedTest {
        name: name.into(),
        varies,
        trace: Some(planned()),
        ..ProbedTest::default()
    };
    let plan = Plan {
        tests: vec![test("first", script.vary[0]), test("second", script.vary[1])],
        reach: vec![vec![TestIndex(0), TestIndex(1)]],
        routes: vec![Route::Tests(ReachIndex(0))],
        ..samples::plan(&manifest, 1)
    };
    let (probe, jobs) = (script.probe, script.jobs);
    let build =
        Build { output: BuildOutput::default(), suite: Arc::new(script), first_runner: None };
    let pool = JobPool::open(build, jobs).unwrap();
    let attempts = AttemptRunner::new(&manifest, &plan, &pool, probe);
    Ok(pool.map(&[Ordinal(0)], |job, &mutant| attempts.attempt(job, mutant))?.remove(0))
}

#[track_caller]
fn check(
    script: Script<impl Fn(Run) -> Status + Send + Sync + 'static>,
    expected: Verdict,
) -> Note {
    let measured = attempt(script).unwrap();
    assert_eq!(measured.verdict, expected);
    measured.note.unwrap()
}

/// The first test answers so with the mutant on. All else passes.
fn first_on(
    answer: impl Fn(usize) -> Status + Send + Sync + 'static,
) -> Script<impl Fn(Run) -> Status + Send + Sync + 'static> {
    script(move |run| if run.is_first_test && run.is_on { answer(run.earlier) } else { PASS })
}

#[test]
fn a_kill_fails_with_the_mutant_on_and_passes_with_it_off() {
    let note = check(
        script(|run| if !run.is_first_test && run.is_on { FAIL } else { PASS }),
        Verdict::Killed,
    );
    assert_eq!(note.kill.unwrap().test, "second");
}

#[test]
fn a_failure_that_does_not_repeat_is_no_kill_and_names_the_test() {
    let note = check(first_on(|earlier| if earlier == 0 { FAIL } else { PASS }), Verdict::Survived);
    assert_eq!(note.flaky, ["first"]);
}

#[test]
fn a_mutant_that_fails_a_steady_test_only_at_times_has_no_verdict() {
    check(first_on(|earlier| if earlier % 3 == 0 { FAIL } else { PASS }), Verdict::Unmeasured);
}

#[test]
fn a_test_that_fails_one_time_in_five_kills_nothing() {
    for seed in 0..2000 {
        let random = Mutex::new(fastrand::Rng::with_seed(seed));
        let is_unlucky = move || random.lock().u8(..5) == 0;
        check(
            script(move |run| if run.is_first_test && is_unlucky() { FAIL } else { PASS }),
            Verdict::Survived,
        );
    }
}

#[test]
fn a_flaky_test_gets_no_kill_even_of_a_mutant_that_it_never_passes_with() {
    let flaky =
        |run: Run| if run.is_first_test && (run.is_on || run.earlier == 2) { FAIL } else { PASS };
    assert_eq!(check(script(flaky), Verdict::Unmeasured).flaky, ["first"]);
}

#[test]
fn a_test_that_fails_unmutated_or_is_signalled_proves_nothing() {
    check(script(|run| if run.is_first_test { FAIL } else { PASS }), Verdict::Unmeasured);
    check(first_on(|_| SIGNAL), Verdict::Unmeasured);
    check(first_on(|earlier| if earlier == 0 { FAIL } else { SIGNAL }), Verdict::Unmeasured);
}

#[test]
fn another_test_can_still_kill_after_one_that_proves_nothing() {
    let note = check(
        script(|run| if run.is_first_test || run.is_on { FAIL } else { PASS }),
        Verdict::Killed,
    );
    assert_eq!(note.doubt, None);
}

#[test]
fn a_timeout_counts_only_when_the_unmutated_test_is_quick() {
    check(first_on(|_| TIME), Verdict::Killed);
    check(Script { elapsed: Duration::from_secs(4), ..first_on(|_| TIME) }, Verdict::Unmeasured);
}

#[test]
fn neither_a_failure_nor_a_pass_counts_unless_the_mutant_ran() {
    check(Script { fires: false, ..first_on(|_| FAIL) }, Verdict::Unmeasured);
    let note = check(Script { fires: false, ..script(|_| PASS) }, Verdict::Unmeasured);
    assert_eq!(note.doubt.unwrap(), "no test was seen to run it");
}

#[test]
fn with_other_jobs_about_an_erratic_test_is_run_again_alone() {
    for (is_killer, expected) in [(false, Verdict::Survived), (true, Verdict::Killed)] {
        let clashes = move |run: Run| run.earlier == 0 || is_killer && run.is_on;
        let answer = move |run: Run| if run.is_first_test && clashes(run) { FAIL } else { PASS };
        assert_eq!(check(Script { jobs: 2, ..script(answer) }, expected).flaky, ["first"]);
    }
}

#[test]
fn unreadable_output_is_run_again_alone_and_is_neither_a_kill_nor_flaky() {
    const MUTE: Status = Status::Unreadable;
    assert_eq!(check(Script { jobs: 2, ..first_on(|_| MUTE) }, Verdict::Unmeasured).flaky, [""; 0]);
    check(
        Script { jobs: 2, ..first_on(|earlier| if earlier == 0 { MUTE } else { FAIL }) },
        Verdict::Killed,
    );
}

#[test]
fn a_worker_whose_tests_do_not_do_what_the_planner_saw_stops() {
    check(Script { probe: ProbeOrigin::Foreign, ..script(|_| PASS) }, Verdict::Survived);
    let skips =
        Script { probe: ProbeOrigin::Foreign, trace: Digest::of_content(b""), ..script(|_| PASS) };
    assert!(matches!(attempt(skips), Err(WorkError::Language(LanguageError::TestDiffers(_)))));
    let fails = Script { probe: ProbeOrigin::Foreign, ..script(|_| FAIL) };
    assert!(matches!(attempt(fails), Err(WorkError::Language(LanguageError::TestDiffers(_)))));
}

#[test]
fn a_test_that_varies_runs_only_while_it_can_stand_in_the_way_of_a_survivor() {
    let tests_run = |vary, status, expected| {
        let answer = move |run: Run| if run.is_on { status } else { PASS };
        check(Script { vary, ..script(answer) }, expected).tests
    };
    assert_eq!(tests_run([true, false], FAIL, Verdict::Killed), ["second"]);
    assert_eq!(tests_run([true, false], PASS, Verdict::Survived), ["second", "first"]);
    assert_eq!(tests_run([true, false], SIGNAL, Verdict::Unmeasured), ["second"]);
    assert_eq!(tests_run([true, true], PASS, Verdict::Unmeasured), ["first"]);
}
