//! A clock that starts at the same date in every run of a test, and goes on at the real pace.
//!
//! The date is in the future, so that what was written before the test is older than the test.

use core::ffi::{c_int, c_long, c_void};
use core::sync::atomic::Ordering::Relaxed;

use crate::system::{call, number};
use crate::{layout, timer, word};

const SECOND: u64 = 1_000_000_000;
const DAY: u64 = 86_400 * SECOND;
/// `CLOCK_REALTIME`, its coarse and its alarm form, and `CLOCK_TAI`.
const WALL_CLOCKS: [c_int; 4] = [0, 5, 8, 11];

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Time {
    seconds: i64,
    nanos: i64,
}

impl Time {
    fn of(nanos: u64) -> Self {
        Self { seconds: (nanos / SECOND) as i64, nanos: (nanos % SECOND) as i64 }
    }

    fn in_nanos(self) -> Option<u64> {
        u64::try_from(self.seconds).ok()?.checked_mul(SECOND)?.checked_add(self.nanos as u64)
    }
}

/// How far the clock is ahead. The first call of a run makes `now` the date exactly.
fn ahead(now: impl FnOnce() -> u64) -> u64 {
    match (word(layout::DATE).load(Relaxed), word(layout::AHEAD).load(Relaxed)) {
        (0, _) => 0,
        (date, 0) => {
            let ours = date.saturating_sub(now());
            word(layout::AHEAD).compare_exchange(0, ours, Relaxed, Relaxed).err().unwrap_or(ours)
        }
        (_, ahead) => ahead,
    }
}

fn real_now() -> u64 {
    let mut now = Time::default();
    // SAFETY: the kernel writes one `Time`.
    unsafe { call(number::CLOCK_GETTIME, [0, (&raw mut now) as c_long]) };
    now.in_nanos().unwrap_or(0)
}

fn shown(real: Time) -> Time {
    // Only a change is written, so that threads can share the cache line.
    if word(layout::READ_THE_DATE).load(Relaxed) == 0 {
        word(layout::READ_THE_DATE).store(1, Relaxed);
    }
    real.in_nanos().map_or(real, |nanos| Time::of(nanos + ahead(|| nanos)))
}

/// Moves a time that the kernel gave a file during this run. Any other is old, or was set by hand,
/// as the whole milliseconds of an edited file are.
pub(crate) fn show_file_time(time: &mut Time) {
    let started = word(layout::STARTED).load(Relaxed);
    let is_the_kernels =
        |it: &u64| !it.is_multiple_of(1_000_000) && (started..started + DAY).contains(it);
    if let Some(nanos) = time.in_nanos().filter(is_the_kernels) {
        *time = Time::of(nanos + ahead(real_now));
    }
}

/// Calls `wait` with a deadline in the kernel's terms. A deadline years away is from our clocks.
pub(crate) unsafe fn with_real<T>(deadline: *const Time, wait: impl FnOnce(*const Time) -> T) -> T {
    let ahead = word(layout::AHEAD).load(Relaxed);
    let halfway = word(layout::STARTED).load(Relaxed) + ahead / 2;
    let of_the_date = |nanos: u64| (ahead > 0 && nanos > halfway).then(|| nanos - ahead);
    let nanos = unsafe { deadline.as_ref() }.and_then(|it| it.in_nanos());
    match nanos.and_then(|nanos| of_the_date(nanos).or_else(|| timer::real(nanos))) {
        Some(real) => wait(&Time::of(real)),
        None => wait(deadline),
    }
}

interpose!(clock_gettime(clock: c_int, now: *mut Time) -> c_int, |next| {
    let result = next(clock, now);
    if result == 0 && WALL_CLOCKS.contains(&clock) {
        *now = shown(*now);
    } else if result == 0 && timer::CLOCKS.contains(&clock) {
        *now = (*now).in_nanos().map_or(*now, |real| Time::of(timer::shown(real)));
    }
    result
});

interpose!(timespec_get(now: *mut Time, base: c_int) -> c_int, |next| {
    const UTC: c_int = 1;
    let result = next(now, base);
    if result == UTC {
        *now = shown(*now);
    }
    result
});

interpose!(gettimeofday(now: *mut [i64; 2], zone: *mut c_void) -> c_int, |next| {
    let result = next(now, zone);
    if let (0, Some([seconds, micros])) = (result, now.as_mut()) {
        let shown = shown(Time { seconds: *seconds, nanos: *micros * 1000 });
        (*seconds, *micros) = (shown.seconds, shown.nanos / 1000);
    }
    result
});

#[unsafe(no_mangle)]
pub unsafe extern "C" fn time(to: *mut i64) -> i64 {
    // libc's `time` is up to a tick behind the other clocks.
    let seconds = shown(Time::of(real_now())).seconds;
    unsafe { to.as_mut() }.into_iter().for_each(|to| *to = seconds);
    seconds
}

interpose!(pthread_cond_timedwait | cnd_timedwait(on: *mut c_void, lock: *mut c_void, deadline: *const Time) -> c_int,
    |next| with_real(deadline, |real| next(on, lock, real)));

interpose!(pthread_cond_clockwait(on: *mut c_void, lock: *mut c_void, clock: c_int, deadline: *const Time) -> c_int,
    |next| with_real(deadline, |real| next(on, lock, clock, real)));

interpose!(sem_timedwait | pthread_mutex_timedlock | pthread_rwlock_timedrdlock | pthread_rwlock_timedwrlock | mtx_timedlock(on: *mut c_void, deadline: *const Time) -> c_int,
    |next| with_real(deadline, |real| next(on, real)));

interpose!(sem_clockwait | pthread_mutex_clocklock(on: *mut c_void, clock: c_int, deadline: *const Time) -> c_int,
    |next| with_real(deadline, |real| next(on, clock, real)));

/// Counts a sleep once it has ended, which that of a thread in the background may never do. A short
/// one is mostly a turn of a polling loop, and how many there are is up to chance.
unsafe fn counting(length: *const Time, sleep: impl FnOnce() -> c_int) -> c_int {
    let nanos = unsafe { length.as_ref() }.and_then(|it| it.in_nanos());
    let result = sleep();
    let counted = nanos.filter(|it| result == 0 && *it >= SECOND / 10);
    word(layout::SLEPT).fetch_add(counted.unwrap_or(0), Relaxed);
    result
}

interpose!(nanosleep(length: *const Time, left: *mut Time) -> c_int,
    |next| counting(length, || next(length, left)));

interpose!(clock_nanosleep(clock: c_int, flags: c_int, time: *const Time, left: *mut Time) -> c_int, |next| {
    const RELATIVE: c_int = 0;
    match flags {
        RELATIVE => counting(time, || next(clock, flags, time, left)),
        _ => with_real(time, |real| next(clock, flags, real, left)),
    }
});

interpose!(timerfd_settime(timer: c_int, flags: c_int, times: *const [Time; 2], old: *mut c_void) -> c_int, |next| {
    let Some([interval, first]) = times.as_ref() else { return next(timer, flags, times, old) };
    with_real(first, |real| next(timer, flags, &[*interval, *real], old))
});
