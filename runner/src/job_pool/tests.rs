use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mutare_schema::{Budgets, Cause, Ordinal};

use super::*;

const EDIT: Ordinal = Ordinal(0);

/// The edit's build lasts until the other job has run its test once.
#[derive(Default)]
struct Machine {
    is_building: AtomicBool,
    /// Whether each run of the lone test had a build beside it.
    runs: Mutex<Vec<bool>>,
    fails_under_load: bool,
}

impl Suite for Machine {
    fn runner(self: Arc<Self>, _: usize) -> Result<Box<dyn Runner>, LanguageError> {
        Ok(Box::new(Job(self)))
    }
}

struct Job(Arc<Machine>);

fn wait_until(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() && started.elapsed() < Duration::from_secs(10) {
        std::thread::sleep(Duration::from_millis(1));
    }
}

impl Runner for Job {
    fn prepare(
        &mut self,
        _: &str,
        _: Ordinal,
        _: Allowance,
    ) -> Result<Option<Outcome>, LanguageError> {
        self.0.is_building.store(true, Ordering::SeqCst);
        wait_until(|| !self.0.runs.lock().is_empty());
        self.0.is_building.store(false, Ordering::SeqCst);
        Ok(Some(Outcome::of(Status::Unviable)))
    }

    fn run(&mut self, _: &str, _: Switch, _: Allowance) -> Result<Outcome, LanguageError> {
        let is_loaded = self.0.is_building.load(Ordering::SeqCst);
        self.0.runs.lock().push(is_loaded);
        let fails = is_loaded && self.0.fails_under_load;
        let status = if fails { Status::Failed(Cause::Time) } else { Status::Passed };
        Ok(Outcome { has_fired: true, ..Outcome::of(status) })
    }
}

fn runs_of_a_lone_test(fails_under_load: bool) -> Vec<bool> {
    let machine = Arc::new(Machine { fails_under_load, ..Machine::default() });
    let mut output = BuildOutput::default();
    output.tests.edits.insert(EDIT);
    let pool =
        JobPool::open(Build { output, suite: machine.clone(), first_runner: None }, 2).unwrap();
    let statuses = pool.map(&[EDIT, Ordinal(1)], |runner, &mutant| {
        wait_until(|| mutant == EDIT || machine.is_building.load(Ordering::SeqCst));
        let allowance = Allowance::unmutated(&Budgets::default());
        let run = pool.run(runner, "it", Switch::On(mutant), allowance, Concurrency::Alone);
        run.map(|it| it.0.status)
    });
    assert_eq!(statuses.unwrap(), [Status::Unviable, Status::Passed]);
    machine.runs.lock().clone()
}

#[test]
fn a_lone_test_waits_for_a_build_only_after_it_has_failed_beside_one() {
    assert_eq!(runs_of_a_lone_test(false), [true]);
    assert_eq!(runs_of_a_lone_test(true), [true, false]);
}
