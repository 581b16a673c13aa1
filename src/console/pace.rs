//! How long the rest of a phase will take.

use std::sync::Arc;
use std::time::Duration;

use mutare_schema::Verdict;
use parking_lot::Mutex;

/// The mean pace of a phase. The bar's own estimate weighs the last seconds most, so it grows to
/// years during one slow test.
#[derive(Clone, Default)]
pub(super) struct Pace(Arc<Mutex<Stretch>>);

#[derive(Clone, Copy, Default)]
struct Stretch {
    /// From the start of the phase.
    start: Duration,
    timed_steps: u64,
}

impl Pace {
    pub(super) fn restart_at(&self, start: Duration) {
        *self.0.lock() = Stretch { start, timed_steps: 0 };
    }

    pub(super) fn step(&self, verdict: Option<Verdict>) {
        // These verdicts need no test and come in a burst, which says nothing of the pace.
        if !matches!(verdict, Some(Verdict::NoCoverage | Verdict::Unviable | Verdict::Excluded(_)))
        {
            self.0.lock().timed_steps += 1;
        }
    }

    /// `None` until a step has taken time, and after the last.
    pub(super) fn time_left(&self, elapsed: Duration, steps_left: u64) -> Option<Duration> {
        let Stretch { start, timed_steps } = *self.0.lock();
        (timed_steps > 0 && steps_left > 0)
            .then(|| elapsed.saturating_sub(start).mul_f64(steps_left as f64 / timed_steps as f64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_step_adds_only_its_share() {
        let pace = Pace::default();
        (0..100).for_each(|_| pace.step(None));
        assert_eq!(pace.time_left(Duration::from_secs(10), 50), Some(Duration::from_secs(5)));
        assert_eq!(pace.time_left(Duration::from_secs(600), 50), Some(Duration::from_secs(300)));
        assert_eq!(pace.time_left(Duration::from_secs(600), 0), None);
    }

    #[test]
    fn the_time_before_a_restart_does_not_count() {
        let (pace, minute) = (Pace::default(), Duration::from_secs(60));
        pace.step(Some(Verdict::Killed));
        pace.restart_at(minute * 9);
        assert_eq!(pace.time_left(minute * 9, 2), None);
        pace.step(Some(Verdict::Killed));
        assert_eq!(pace.time_left(minute * 10, 2), Some(minute * 2));
    }

    #[test]
    fn only_this_phases_steps_that_ran_tests_set_the_pace() {
        let (pace, second) = (Pace::default(), Duration::from_secs(1));
        pace.step(None);
        pace.restart_at(Duration::ZERO);
        pace.step(Some(Verdict::NoCoverage));
        pace.step(Some(Verdict::Unviable));
        assert_eq!(pace.time_left(second, 4), None);
        pace.step(Some(Verdict::Survived));
        assert_eq!(pace.time_left(second, 4), Some(second * 4));
    }
}
