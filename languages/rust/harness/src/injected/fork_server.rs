//! Stops an executable before anything of its own has run, and forks it for each test. That spares
//! a test the loading and linking, and still gives it a process that nothing has used.
//!
//! The protocol is described at `ForkServer` in the sandbox crate.

use core::ffi::{CStr, c_char, c_int, c_void};

use super::connection::{close, getenv, getpgrp, open};
use super::{_exit, control};

/// Set for a process that is to serve. mutare also looks for this text in an executable.
const VARIABLE: &CStr = c"MUTARE_FORK_SERVER";
const CHANNEL: c_int = 0;
const EXITED: c_int = 4;
/// The child stays unreaped, so that mutare can safely signal its id.
const EXITED_BUT_KEEP: c_int = 0x0100_0000 | EXITED;
const REQUEST_BYTES: usize = 16 << 10;

/// A test's arguments point into it for as long as the test runs.
static mut REQUEST: [u8; REQUEST_BYTES] = [0; REQUEST_BYTES];

/// The number puts it before the executable's other constructors.
#[used]
#[cfg_attr(not(test), unsafe(link_section = ".init_array.00000"))]
static CONSTRUCTOR: unsafe extern "C" fn(c_int, *mut *const c_char) = serve;

/// Returns in each forked process, which goes on to `main` with other `arguments`.
unsafe extern "C" fn serve(count: c_int, arguments: *mut *const c_char) {
    // SAFETY: glibc calls this with `main`'s arguments, and no other thread runs this code.
    unsafe {
        if getenv(VARIABLE.as_ptr()).is_null() {
            return;
        }
        unsetenv(VARIABLE.as_ptr());
        control();
        let (process_group, nothing) = (getpgrp(), open(c"/dev/null".as_ptr(), 0));
        must(nothing >= 0 && setpgid(0, 0) == 0);
        write_number(getpid());
        let mut child = 0;
        loop {
            let mut length = 0_u32;
            read_exact((&raw mut length).cast(), size_of::<u32>());
            must(length as usize <= REQUEST_BYTES);
            read_exact((&raw mut REQUEST).cast(), length as usize);
            if child != 0 {
                wait_status(child, EXITED);
            }
            child = fork();
            must(child >= 0);
            if child == 0 {
                break;
            }
            write_number(child);
            write_number(wait_status(child, EXITED_BUT_KEEP));
        }

        const SET_FLAGS: c_int = 4;
        const KILL: c_int = 9;
        let mut word = (&raw const REQUEST).cast::<c_char>();
        // An exit code would pass for the test's own.
        if setpgid(0, process_group) != 0 || chdir(word) != 0 || dup2(nothing, CHANNEL) != CHANNEL {
            raise(KILL);
        }
        close(nothing);
        // An earlier test may have made the output, which all of them share, non-blocking.
        fcntl(1, SET_FLAGS, 0);
        for position in 1..count as usize {
            word = word.add(CStr::from_ptr(word).count_bytes() + 1);
            *arguments.add(position) = word;
        }
    }
}

/// As `waitpid` gives it. That one would be logged as a test's own.
unsafe fn wait_status(child: c_int, options: c_int) -> c_int {
    const BY_ID: c_int = 1;
    const BY_EXIT: c_int = 1;
    #[repr(C, align(8))]
    struct Info([c_int; 32]);

    let mut info = Info([0; 32]);
    // SAFETY: `Info` has the size and alignment of `siginfo_t`.
    must(unsafe { waitid(BY_ID, child, (&raw mut info).cast(), options) } == 0);
    let [_, _, how, _, _, _, status, ..] = info.0;
    if how == BY_EXIT { status << 8 } else { status }
}

unsafe fn read_exact(buffer: *mut u8, length: usize) {
    let mut filled = 0;
    while filled < length {
        // SAFETY: the caller's buffer holds `length` bytes.
        let got = unsafe { read(CHANNEL, buffer.add(filled).cast(), length - filled) };
        must(got > 0);
        filled += got as usize;
    }
}

fn write_number(number: c_int) {
    // SAFETY: the length is that of the number.
    must(unsafe { write(CHANNEL, (&raw const number).cast(), size_of::<c_int>()) } > 0);
}

/// mutare starts the test itself when a server has gone.
fn must(holds: bool) {
    if !holds {
        // SAFETY: `_exit` has no preconditions.
        unsafe { _exit(1) }
    }
}

unsafe extern "C" {
    fn chdir(path: *const c_char) -> c_int;
    fn dup2(from: c_int, to: c_int) -> c_int;
    fn fcntl(file: c_int, command: c_int, ...) -> c_int;
    fn fork() -> c_int;
    fn getpid() -> c_int;
    fn raise(signal: c_int) -> c_int;
    fn read(file: c_int, buffer: *mut c_void, length: usize) -> isize;
    fn setpgid(process: c_int, group: c_int) -> c_int;
    fn unsetenv(name: *const c_char) -> c_int;
    fn waitid(kind: c_int, id: c_int, info: *mut c_void, options: c_int) -> c_int;
    fn write(file: c_int, buffer: *const c_void, length: usize) -> isize;
}
