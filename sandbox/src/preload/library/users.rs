//! Noticing a process that becomes a user who cannot reach the sandbox.

use core::ffi::{c_int, c_uint};
use core::sync::atomic::Ordering::Relaxed;

use crate::{layout, log, word};

/// Passes the call's result on.
unsafe fn after_change(result: c_int) -> c_int {
    if result == 0 && log::is_on() && unsafe { log::is_out_of_reach() } {
        word(layout::LOCKED_OUT_USER).store(geteuid().into(), Relaxed);
    }
    result
}

interpose!(setuid | seteuid(user: c_uint) -> c_int, |next| after_change(next(user)));

interpose!(setreuid(real: c_uint, effective: c_uint) -> c_int,
    |next| after_change(next(real, effective)));

interpose!(setresuid(real: c_uint, effective: c_uint, saved: c_uint) -> c_int,
    |next| after_change(next(real, effective, saved)));

unsafe extern "C" {
    safe fn geteuid() -> c_uint;
}
