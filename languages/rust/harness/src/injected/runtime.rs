//! The library that a metamutant calls. It is compiled on its own, with no dependency but libc,
//! so that crates without `std` can use it.
//!
//! It shares a control file with mutare: a [`Control`], then one byte for each mutant, each cell
//! of coverage and each order of a watched comparison, which a probe sets when it gets there. Last
//! comes a byte for each body, which any run sets when it enters that.

#![cfg_attr(not(test), no_std)]

pub mod connection;
mod constants;
mod either;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod fork_server;
mod order;
mod tables;
mod traps;

use core::ffi::c_int;
pub use core::mem::MaybeUninit;
pub use core::option::Option;
use core::sync::atomic::Ordering::{Acquire, Relaxed};
use core::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64};

pub use constants::{any, exit_if_set, keep};
pub use either::Either;
pub use order::{order, read};
pub use tables::{Pages, watch};
pub use traps::{Guard, Seen};

/// The value of [`Control::site`] that asks for a probe.
pub const PROBE: u64 = u64::MAX - 1;

/// The value of [`Control::branch`] in a probe that watches tables.
pub const WATCH_TABLES: u64 = 1;

/// The value of [`Control::site`] when no mutant is on.
pub const NO_SITE: u64 = u64::MAX;

#[repr(C)]
pub struct Control {
    pub site: AtomicU64,
    pub branch: AtomicU64,
    pub budget: AtomicU64,
    pub points: AtomicU64,
    pub marks: AtomicU64,
    pub steps: AtomicU64,
    /// Not zero once the mutant's code has run.
    pub fired: AtomicU64,
    /// Not zero once a process was stopped for passing the budget.
    pub overran: AtomicU64,
}

static CONTROL: AtomicPtr<Control> = AtomicPtr::new(core::ptr::null_mut());

/// This process's own copy of [`Control::site`], so that an idle switch follows no pointer. A fork
/// server passes it on unset, as it runs no switch.
static ATTENDED: AtomicU64 = AtomicU64::new(EVERY_SITE);

/// In a probe, and until the control file has been read.
const EVERY_SITE: u64 = PROBE;
const NO_POINT: u32 = u32::MAX;

// The entry points are `extern "C"` because such a call cannot unwind, which spares the compiler
// a cleanup path at each of thousands of sites.

/// Marks `site` as reached, and says which of its branches to take. Zero is the original.
#[inline(never)]
pub extern "C" fn at(site: u32) -> u32 {
    if is_idle_at(site) || is_recorded(site) { 0 } else { consult(site, site) }
}

/// As [`at`], for a site whose mutants are reached at points of their own.
#[inline(never)]
pub extern "C" fn pick(site: u32) -> u32 {
    if is_idle_at(site) { 0 } else { consult(site, NO_POINT) }
}

#[inline(never)]
pub extern "C" fn reach(point: u32) {
    record(point);
}

/// Records that `value` has been computed. Unlike a block, a call keeps its temporaries alive.
#[inline(always)]
pub fn past<T>(point: u32, value: T) -> T {
    reach(point);
    value
}

/// Lets a call of the runtime come before `value`.
#[inline(always)]
pub fn then<T>((): (), value: T) -> T {
    value
}

/// Records the value of a condition: true at `point`, and false at the next.
#[inline(never)]
pub extern "C" fn test(point: u32, value: bool) -> bool {
    record(point + u32::from(!value));
    value
}

/// As [`test`], and keeps the number of the way through the decision.
#[inline(never)]
pub extern "C" fn trace(point: u32, value: bool, way: &mut u32, weight: u32) -> bool {
    *way += weight * u32::from(value);
    test(point, value)
}

/// Records the way that a decision went, among those that start at `first`.
#[inline(never)]
pub extern "C" fn finish(first: u32, outcome: bool, way: u32) -> bool {
    record(first + way);
    outcome
}

/// Counts a call, and records that its body was entered.
#[inline(never)]
pub extern "C" fn enter(mark: u32) {
    let control = control();
    if u64::from(mark) < control.marks.load(Relaxed) {
        let position = control.points.load(Relaxed) as usize + mark as usize;
        // SAFETY: only a mapped file has marks, and they follow its points.
        let cell = unsafe { &*CONTROL.load(Relaxed).add(1).cast::<AtomicU8>().add(position) };
        // Only a change is written, so that threads can share the cache line.
        if cell.load(Relaxed) == 0 {
            cell.store(1, Relaxed);
        }
    }
    count(control);
}

/// Counts one turn of a loop, or one call of a closure.
#[inline(never)]
pub extern "C" fn step() {
    count(control());
}

#[inline(always)]
fn count(control: &Control) {
    // Threads may lose each other's counts. That only delays a stop, and is far cheaper.
    let steps = control.steps.load(Relaxed).wrapping_add(1);
    control.steps.store(steps, Relaxed);
    if steps > control.budget.load(Relaxed) {
        control.overran.store(1, Relaxed);
        // SAFETY: `_exit` has no preconditions.
        unsafe { _exit(1) }
    }
}

impl Control {
    #[inline(always)]
    fn branch_at(&self, site: u32) -> u32 {
        if self.site.load(Relaxed) != u64::from(site) {
            return 0;
        }
        self.fired.store(1, Relaxed);
        self.branch.load(Relaxed) as u32
    }

    /// `None` except in a probe.
    #[inline(always)]
    fn cell(&self, point: u32) -> Option<&AtomicU8> {
        let exists =
            self.site.load(Relaxed) == PROBE && u64::from(point) < self.points.load(Relaxed);
        // SAFETY: only a mapped file can ask for a probe, and it has `points` bytes after its header.
        exists.then(|| unsafe {
            &*CONTROL.load(Relaxed).add(1).cast::<AtomicU8>().add(point as usize)
        })
    }

    #[inline(always)]
    fn record(&self, point: u32) {
        self.cell(point).inspect(|hit| hit.store(1, Relaxed));
    }
}

#[inline(always)]
fn is_idle_at(site: u32) -> bool {
    let attended = ATTENDED.load(Relaxed);
    attended != u64::from(site) && attended != EVERY_SITE
}

#[inline(always)]
fn record(point: u32) {
    if ATTENDED.load(Relaxed) == EVERY_SITE && !is_recorded(point) {
        consult(NO_POINT, point);
    }
}

/// Whether a probe has been here before, as it has nearly always in a long test.
#[inline(always)]
fn is_recorded(point: u32) -> bool {
    // SAFETY: as in `control`.
    let control = unsafe { CONTROL.load(Acquire).as_ref() };
    control.and_then(|it| it.cell(point)).is_some_and(|hit| hit.load(Relaxed) != 0)
}

#[cold]
#[inline(never)]
extern "C" fn consult(site: u32, point: u32) -> u32 {
    let control = control();
    // Only a change is written, so that the threads of a probe can share the cache line.
    if control.site.load(Relaxed) != ATTENDED.load(Relaxed) {
        ATTENDED.store(control.site.load(Relaxed), Relaxed);
    }
    control.record(point);
    control.branch_at(site)
}

#[inline(always)]
fn control() -> &'static Control {
    // SAFETY: the pointer is null, or to `IDLE`, or to a mapping that is never removed.
    unsafe { CONTROL.load(Acquire).as_ref() }.unwrap_or_else(connection::connect)
}

unsafe extern "C" {
    fn _exit(code: c_int) -> !;
}
