//! A monotonic clock whose first reading is the same in every run, since `fastrand` and others
//! seed themselves from it. It goes on at the real pace.

use core::ffi::c_int;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::layout::{DATE, TIMER, TIMER_AHEAD, TIMER_AWAITS_THE_HARNESS, TIMER_FIXED, TIMER_REAL};
use crate::system::pthread_self;
use crate::word;

/// `CLOCK_MONOTONIC`, and its coarse form.
pub(crate) const CLOCKS: [c_int; 2] = [1, 6];
const YEAR: u64 = 365 * 86_400 * 1_000_000_000;
/// Decades from both an uptime and a date, so that a deadline shows which clock it was read off.
const BEFORE_THE_DATE: u64 = 30 * YEAR;

static HARNESS_THREAD: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn shown(real: u64) -> u64 {
    let (mode, ahead) = (word(TIMER), word(TIMER_AHEAD));
    if mode.load(Relaxed) == TIMER_AWAITS_THE_HARNESS {
        HARNESS_THREAD.store(pthread_self(), Relaxed);
        mode.store(TIMER_FIXED, Relaxed);
    }
    if mode.load(Relaxed) == TIMER_REAL || HARNESS_THREAD.load(Relaxed) == pthread_self() {
        return real;
    }
    if ahead.load(Relaxed) == 0 {
        let first = word(DATE).load(Relaxed).saturating_sub(BEFORE_THE_DATE);
        let _ = ahead.compare_exchange(0, first.saturating_sub(real), Relaxed, Relaxed);
    }
    real + ahead.load(Relaxed)
}

/// `None` unless the deadline was read off this clock.
pub(crate) fn real(deadline: u64) -> Option<u64> {
    let ahead = word(TIMER_AHEAD).load(Relaxed);
    deadline.checked_sub(ahead).filter(|real| ahead > 0 && *real < 10 * YEAR)
}
