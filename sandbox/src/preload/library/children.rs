//! Noticing that a process has started another, or has not found the program.

use core::ffi::{CStr, c_char, c_int, c_void};

use crate::system::{ENOENT, errno};
use crate::{layout, log};

type List = *const *const c_char;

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

/// The C library searches `PATH` by calls that cannot be interposed. Passes the error on.
unsafe fn after_start(error: c_int, program: *const c_char) -> c_int {
    if error == ENOENT {
        unsafe { log::name(layout::NO_PROGRAM, CStr::from_ptr(program).to_bytes()) };
    }
    error
}

interpose!(posix_spawn | posix_spawnp(child: *mut c_int, program: *const c_char, actions: *const c_void, attributes: *const c_void, arguments: List, variables: List) -> c_int,
    |next| after_start(next(child, program, actions, attributes, arguments, variables), program));

interpose!(execvp(program: *const c_char, arguments: List) -> c_int, |next| {
    let result = next(program, arguments);
    *errno() = after_start(*errno(), program);
    result
});
