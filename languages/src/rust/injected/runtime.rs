//! The library that a metamutant calls. It is compiled on its own, with no dependency but libc,
//! so that crates without `std` can use it.
//!
//! It shares a control file with mutare: a [`Control`], then one byte for each mutant, each cell
//! of coverage and each order of a watched comparison, which a probe sets when it gets there.

#![cfg_attr(not(test), no_std)]

mod either;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod fork_server;
mod order;

use core::ffi::{CStr, c_char, c_int, c_long, c_void};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64};

pub use either::Either;
pub use order::order;

/// The value of [`Control::site`] that asks for a probe.
pub const PROBE: u64 = u64::MAX - 1;

/// The value of [`Control::site`] when no mutant is on.
pub const NO_SITE: u64 = u64::MAX;

/// The variable that names the control file. A process that lacks it uses its group's id.
pub const CONTROL_VARIABLE: &CStr = c"MUTARE_CONTROL";

/// The control file of processes that can find no other.
pub const STRAY: &CStr = c"stray";

#[repr(C)]
pub struct Control {
    pub site: AtomicU64,
    pub branch: AtomicU64,
    pub budget: AtomicU64,
    pub points: AtomicU64,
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

/// In force where there is no control file, as in a build script.
static IDLE: Control = Control {
    site: AtomicU64::new(NO_SITE),
    branch: AtomicU64::new(0),
    budget: AtomicU64::new(u64::MAX),
    points: AtomicU64::new(0),
    steps: AtomicU64::new(0),
    fired: AtomicU64::new(0),
    overran: AtomicU64::new(0),
};

// The entry points are `extern "C"` because such a call cannot unwind, which spares the compiler
// a cleanup path at each of thousands of sites.

/// Marks `site` as reached, and says which of its branches to take. Zero is the original.
#[inline(never)]
pub extern "C" fn at(site: u32) -> u32 {
    if is_idle_at(site) { 0 } else { consult(site, site) }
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

/// Counts one call or one turn of a loop.
#[inline(never)]
pub extern "C" fn step() {
    let control = control();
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

    #[inline(always)]
    fn record(&self, point: u32) {
        if self.site.load(Relaxed) == PROBE && u64::from(point) < self.points.load(Relaxed) {
            // SAFETY: only a mapped file can ask for a probe, and it has `points` bytes after its
            // header.
            let hit =
                unsafe { &*CONTROL.load(Relaxed).add(1).cast::<AtomicU8>().add(point as usize) };
            hit.store(1, Relaxed);
        }
    }
}

#[inline(always)]
fn is_idle_at(site: u32) -> bool {
    let attended = ATTENDED.load(Relaxed);
    attended != u64::from(site) && attended != EVERY_SITE
}

#[inline(always)]
fn record(point: u32) {
    if ATTENDED.load(Relaxed) == EVERY_SITE {
        consult(NO_POINT, point);
    }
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
    unsafe { CONTROL.load(Acquire).as_ref() }.unwrap_or_else(connect)
}

#[cold]
#[inline(never)]
fn connect() -> &'static Control {
    let mut group = [0_u8; 16];
    // SAFETY: each call gets strings that end in NUL and a buffer of the size that it is told.
    let control = unsafe {
        snprintf(group.as_mut_ptr().cast(), group.len(), c"%d".as_ptr(), getpgrp());
        let names = [getenv(CONTROL_VARIABLE.as_ptr()), group.as_ptr().cast(), STRAY.as_ptr()];
        let mut mapped = names.into_iter().filter(|name| !name.is_null()).map(|name| map(name));
        mapped.find(|control| !control.is_null()).unwrap_or((&raw const IDLE).cast_mut())
    };
    // Threads that race here map the same file, so either pointer will do.
    CONTROL.store(control, Release);
    // SAFETY: as in `control`.
    unsafe { &*control }
}

/// Null if there is no such control file.
unsafe fn map(name: *const c_char) -> *mut Control {
    const FOLDER: &str = match option_env!("MUTARE_CONTROL_FOLDER") {
        Some(folder) => folder,
        None => "",
    };
    const READ_WRITE: c_int = 2;
    const FROM_END: c_int = 2;
    const READABLE_WRITABLE: c_int = 3;
    const SHARED: c_int = 1;

    let mut path = [0 as c_char; 1024];
    // SAFETY: the caller's `name` ends in NUL, and the format bounds how much of `FOLDER` is read.
    unsafe {
        let (length, folder) = (FOLDER.len() as c_int, FOLDER.as_ptr());
        snprintf(path.as_mut_ptr(), path.len(), c"%.*s/%s".as_ptr(), length, folder, name);
        let file = open(path.as_ptr(), READ_WRITE);
        if file < 0 {
            return core::ptr::null_mut();
        }
        let size = lseek(file, 0, FROM_END) as usize;
        let mapping = mmap(core::ptr::null_mut(), size, READABLE_WRITABLE, SHARED, file, 0);
        close(file);
        // Going on would pass for a test that reaches nothing.
        if mapping as isize == -1 { abort() } else { mapping.cast() }
    }
}

unsafe extern "C" {
    fn _exit(code: c_int) -> !;
    fn abort() -> !;
    fn close(file: c_int) -> c_int;
    fn getenv(name: *const c_char) -> *const c_char;
    fn getpgrp() -> c_int;
    fn lseek(file: c_int, offset: c_long, whence: c_int) -> c_long;
    fn mmap(
        at: *mut c_void,
        size: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: c_long,
    ) -> *mut c_void;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}
