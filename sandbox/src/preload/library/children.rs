//! Noticing that a process has started another.

use core::ffi::{c_int, c_void};

use crate::{layout, log};

/// Passes the call's result on.
unsafe fn after_wait(result: c_int) -> c_int {
    if result > 0 {
        unsafe { log::name(layout::WAITED, b"") };
    }
    result
}

interpose!(waitpid(child: c_int, status: *mut c_int, options: c_int) -> c_int,
    |next| after_wait(next(child, status, options)));

interpose!(wait4(child: c_int, status: *mut c_int, options: c_int, usage: *mut c_void) -> c_int,
    |next| after_wait(next(child, status, options, usage)));
