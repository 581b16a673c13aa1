use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use mutare_languages::{Allowance, Group, Outcome, Status, Suite, Switch};
use mutare_schema::{Cause, Company, ProbedTest, ReachIndex, samples};

use super::*;

const PASS: Status = Status::Passed;
const FAIL: Status = Status::Failed(Cause::Failed);
const TIME: Status = Status::Failed(Cause::Time);
const SIGNAL: Status = Status::Signalled(9);

/// Answers each run with the next status, so that a sequence no real test repeats can be judged.
struct Script {
    statuses: Mutex<VecDeque<Status>>,
    elapsed: Duration,
    reaches: bool,
}

impl Suite for Script {
    fn groups(&self) -> &[Group] {
        &[]
    }
    fn runner(&self, _: usize) -> Result<Box<dyn Runner + '_>, LanguageError> {
        Ok(Box::new(self))
    }
    fn is_disturbed(&self) -> bool {
        false
    }
    fn restore(&self) -> Result<(), LanguageError> {
        Ok(())
    }
    fn stray_hits(&self) -> Result<Vec<Ordinal>, LanguageError> {
        Ok(Vec::new())
    }
}

impl Runner for &Script {
    fn run(&mut self, _: &str, switch: Switch, _: Allowance) -> Result<Outcome, LanguageError> {
        let status = self.statuses.lock().unwrap().pop_front().expect("one run too many");
        let reached = match switch {
            Switch::On(mutant) if self.reaches => vec![mutant],
            _ => Vec::new(),
        };
        Ok(Outcome {
            status,
            steps: 0,
            elapsed: self.elapsed,
            output: Vec::new(),
            reached: Some(reached),
        })
    }
}

fn script(statuses: &[Status]) -> Script {
    Script {
        statuses: Mutex::new(statuses.iter().copied().collect()),
        elapsed: Duration::ZERO,
        reaches: true,
    }
}

/// Judges one mutant that two tests reach, and demands that the whole script is used.
#[track_caller]
fn check(script: Script, jobs: usize, expected: Verdict) -> Note {
    let manifest = samples::manifest(1);
    let test =
        |name: &str| ProbedTest { name: name.into(), steps: 0, micros: 1, company: Company::Any };
    let plan = Plan {
        tests: vec![test("first"), test("second")],
        reach: vec![vec![TestIndex(0), TestIndex(1)]],
        routes: vec![Route::Tests(ReachIndex(0))],
        ..samples::plan(&manifest, 1)
    };
    let judge = Judge::new(&manifest, &plan, Floor::new(&script, jobs).unwrap());
    let measured = judge.attempt(&mut &script, Ordinal(0)).unwrap();
    assert_eq!(measured.verdict, expected);
    assert_eq!(*script.statuses.lock().unwrap(), []);
    measured.note.unwrap()
}

#[test]
fn a_kill_fails_passes_unmutated_and_fails_again() {
    let note = check(script(&[PASS, FAIL, PASS, FAIL]), 1, Verdict::Killed);
    assert_eq!(note.kill.unwrap().test, "second");
}

#[test]
fn a_failure_that_does_not_repeat_is_no_kill_and_names_the_test() {
    let note = check(script(&[FAIL, PASS, PASS, PASS]), 1, Verdict::Survived);
    assert_eq!(note.flaky, ["first"]);
}

#[test]
fn a_test_that_fails_unmutated_or_is_signalled_proves_nothing() {
    check(script(&[FAIL, FAIL, PASS]), 1, Verdict::Unmeasured);
    check(script(&[SIGNAL, PASS]), 1, Verdict::Unmeasured);
    check(script(&[FAIL, PASS, SIGNAL, PASS]), 1, Verdict::Unmeasured);
}

#[test]
fn another_test_can_still_kill_after_one_that_proves_nothing() {
    let note = check(script(&[FAIL, FAIL, FAIL, PASS, FAIL]), 1, Verdict::Killed);
    assert_eq!(note.doubt, None);
}

#[test]
fn a_timeout_counts_only_when_the_unmutated_test_is_quick() {
    check(script(&[TIME, PASS, TIME]), 1, Verdict::Killed);
    let slow = Script { elapsed: Duration::from_secs(4), ..script(&[TIME, PASS, TIME, PASS]) };
    check(slow, 1, Verdict::Unmeasured);
}

#[test]
fn a_failure_before_the_mutant_is_reached_is_no_kill() {
    check(Script { reaches: false, ..script(&[FAIL, PASS, FAIL, PASS]) }, 1, Verdict::Unmeasured);
}

#[test]
fn with_other_jobs_about_an_erratic_test_is_heard_again_alone() {
    check(script(&[FAIL, FAIL, PASS, PASS]), 2, Verdict::Survived);
    check(script(&[FAIL, FAIL, FAIL, PASS, FAIL]), 2, Verdict::Killed);
}

#[test]
fn unreadable_output_is_heard_again_alone_and_is_neither_a_kill_nor_flaky() {
    const MUTE: Status = Status::Unreadable;
    assert_eq!(check(script(&[MUTE, MUTE, PASS]), 2, Verdict::Unmeasured).flaky, [""; 0]);
    check(script(&[MUTE, FAIL, PASS, FAIL]), 2, Verdict::Killed);
}
