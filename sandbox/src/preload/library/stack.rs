//! The size and the place of stacks.

use core::ffi::{c_int, c_long, c_void};
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::system::{call, number, pthread_self};
use crate::{layout, word};

/// A fork server's thread, and the address and the size of its stack.
static REMEMBERED: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

pub(crate) unsafe fn enlarge_the_main_one() {
    const STACK: c_long = 3;
    /// The kernel leaves 128 MiB free below the stack, whatever the limit was at the start.
    const MOST: u64 = 120 << 20;
    let mut limit = [0_u64; 2];
    unsafe {
        call(number::PRLIMIT, [0, STACK, 0, limit.as_mut_ptr() as c_long]);
        limit[0] = limit[0].max(MOST.min(limit[1]));
        call(number::PRLIMIT, [0, STACK, limit.as_ptr() as c_long, 0]);
    }
}

interpose!(pthread_attr_setstacksize(attributes: *mut c_void, bytes: usize) -> c_int, |next| {
    let factor = word(layout::STACK_FACTOR).load(Relaxed).max(1);
    next(attributes, bytes.saturating_mul(factor as usize))
});

/// Rust asks where its stack is at every start, and libc reads `/proc/self/maps` to answer. That
/// is a tenth of a quick test's time, so a fork server asks once for all of its tests.
pub(crate) unsafe fn remember() {
    let (mut attributes, mut address, mut size) = ([0_u64; 16], 0, 0);
    let attributes = attributes.as_mut_ptr().cast();
    unsafe {
        if pthread_getattr_np(pthread_self(), attributes) == 0 {
            pthread_attr_getstack(attributes, &mut address, &mut size);
            pthread_attr_setstacksize(attributes, size);
            pthread_attr_destroy(attributes);
            REMEMBERED
                .iter()
                .zip([pthread_self(), address, size])
                .for_each(|(to, it)| to.store(it, Relaxed));
        }
    }
}

interpose!(pthread_getattr_np(thread: usize, attributes: *mut c_void) -> c_int, |next| {
    // Only the first answer is sure to hold, since a test may change its limit.
    if REMEMBERED[0].load(Relaxed) != thread || REMEMBERED[0].swap(0, Relaxed) != thread {
        return next(thread, attributes);
    }
    pthread_attr_init(attributes);
    pthread_attr_setguardsize(attributes, 0);
    pthread_attr_setstack(attributes, REMEMBERED[1].load(Relaxed), REMEMBERED[2].load(Relaxed))
});

#[link(name = "pthread")]
unsafe extern "C" {
    fn pthread_attr_destroy(attributes: *mut c_void) -> c_int;
    fn pthread_attr_getstack(
        attributes: *mut c_void,
        address: *mut usize,
        size: *mut usize,
    ) -> c_int;
    fn pthread_attr_init(attributes: *mut c_void) -> c_int;
    fn pthread_attr_setguardsize(attributes: *mut c_void, size: usize) -> c_int;
    fn pthread_attr_setstack(attributes: *mut c_void, address: usize, size: usize) -> c_int;
}
