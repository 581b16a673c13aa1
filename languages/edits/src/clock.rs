//! Modification times that no cache can confuse, even one that sees only whole seconds.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(Default)]
pub(super) struct Clock {
    /// The last second that was used. The next time must be in a later one.
    spent: u64,
}

impl Clock {
    /// Makes every later time newer than all that has been written so far.
    pub(super) fn skip_to_now(&mut self) {
        self.spent = self.spent.max(second(SystemTime::now()));
    }

    /// The current time, or the start of the next unused second. Waiting would cost up to a second
    /// a mutant, and a file from the future is at worst built once too often. A test's fixed date
    /// does not move whole milliseconds, so a test sees these times differ too.
    pub(super) fn next(&mut self) -> SystemTime {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let millis = (now as u64).max((self.spent + 1) * 1000);
        self.spent = millis / 1000;
        UNIX_EPOCH + Duration::from_millis(millis)
    }
}

fn second(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_time_is_in_a_later_second_than_the_last_and_than_the_build() {
        let (mut clock, built) = (Clock::default(), second(SystemTime::now()));
        clock.skip_to_now();
        let seconds = [built, second(clock.next()), second(clock.next()), second(clock.next())];
        assert!(seconds.is_sorted_by(|earlier, later| earlier < later), "{seconds:?}");
    }
}
