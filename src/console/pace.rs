//! How long the rest of a phase will take.

use std::sync::Arc;
use std::time::Duration;

use mutare_runner::Work;
use parking_lot::Mutex;

/// The mean pace of a phase, with its builds apart. The bar's own estimate weighs the last seconds
/// most, so it grows to years during one slow test.
#[derive(Clone, Default)]
pub(super) struct Pace(Arc<Mutex<Steps>>);

#[derive(Clone, Copy, Default)]
struct Steps {
    tests: Timed,
    builds: Timed,
    builds_left: u64,
}

#[derive(Clone, Copy, Default)]
struct Timed {
    count: u64,
    /// Summed over all jobs.
    time: Duration,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Rest {
    pub(super) time: Duration,
    /// The builds that `time` leaves out, since none has ended yet.
    pub(super) untimed_builds: u64,
}

impl Pace {
    pub(super) fn restart(&self) {
        *self.0.lock() = Steps::default();
    }

    pub(super) fn expect_builds(&self, builds: u64) {
        self.0.lock().builds_left += builds;
    }

    pub(super) fn step(&self, work: Work) {
        let steps = &mut *self.0.lock();
        match work {
            Work::Nothing => {}
            Work::Tests(time) => steps.tests.add(time),
            Work::Build(time) => {
                steps.builds.add(time);
                steps.builds_left = steps.builds_left.saturating_sub(1);
            }
        }
    }

    /// `None` until a step has taken time, and after the last.
    pub(super) fn rest(&self, elapsed: Duration, steps_left: u64) -> Option<Rest> {
        let Steps { tests, builds, builds_left } = *self.0.lock();
        let done = (tests.time + builds.time).as_secs_f64();
        let left = tests.seconds_for(steps_left.saturating_sub(builds_left))
            + builds.seconds_for(builds_left);
        (done > 0.0 && steps_left > 0).then(|| Rest {
            time: elapsed.mul_f64(left / done),
            untimed_builds: if builds.count == 0 { builds_left } else { 0 },
        })
    }
}

impl Timed {
    fn add(&mut self, time: Duration) {
        *self = Self { count: self.count + 1, time: self.time + time };
    }

    fn seconds_for(self, steps: u64) -> f64 {
        self.time.as_secs_f64() * steps as f64 / self.count.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn rest(seconds: u32, untimed_builds: u64) -> Option<Rest> {
        Some(Rest { time: SECOND * seconds, untimed_builds })
    }

    #[test]
    fn a_slow_step_adds_only_its_share() {
        let pace = Pace::default();
        (0..100).for_each(|_| pace.step(Work::Tests(SECOND)));
        assert_eq!(pace.rest(SECOND * 10, 50), rest(5, 0));
        assert_eq!(pace.rest(SECOND * 600, 50), rest(300, 0));
        assert_eq!(pace.rest(SECOND * 600, 0), None);
    }

    #[test]
    fn builds_to_come_are_counted_until_one_is_timed_and_then_add_their_time() {
        let pace = Pace::default();
        pace.expect_builds(11);
        (0..4).for_each(|_| pace.step(Work::Tests(SECOND)));
        assert_eq!(pace.rest(SECOND * 4, 2 + 11), rest(2, 11));
        // A second job took as long over one build, so the two halve what is left.
        pace.step(Work::Build(SECOND * 4));
        assert_eq!(pace.rest(SECOND * 4, 2 + 10), rest((2 + 40) / 2, 0));
    }

    #[test]
    fn only_this_phases_steps_that_ran_tests_set_the_pace() {
        let pace = Pace::default();
        pace.step(Work::Tests(SECOND));
        pace.restart();
        pace.step(Work::Nothing);
        assert_eq!(pace.rest(SECOND, 4), None);
        pace.step(Work::Tests(SECOND));
        assert_eq!(pace.rest(SECOND, 4), rest(4, 0));
    }
}
