//! Finding and mapping the control file.

use core::ffi::{CStr, c_char, c_int, c_long, c_void};
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Release;

use super::{CONTROL, Control, NO_SITE};

/// The variable that names the control file. A process that lacks it uses its group's id.
pub const CONTROL_VARIABLE: &CStr = c"MUTARE_CONTROL";

/// The control file of processes that can find no other.
pub const STRAY: &CStr = c"stray";

/// The control file of what runs during a build.
pub const BUILD: &CStr = c"build";

const FOLDER: &str = match option_env!("MUTARE_CONTROL_FOLDER") {
    Some(folder) => folder,
    None => "",
};

/// In force where there is no control file.
static IDLE: Control = Control {
    site: AtomicU64::new(NO_SITE),
    branch: AtomicU64::new(0),
    budget: AtomicU64::new(u64::MAX),
    points: AtomicU64::new(0),
    marks: AtomicU64::new(0),
    steps: AtomicU64::new(0),
    fired: AtomicU64::new(0),
    overran: AtomicU64::new(0),
};

#[cold]
#[inline(never)]
pub(super) fn connect() -> &'static Control {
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
        if CStr::from_ptr(name) == BUILD {
            [c"environ", c"cmdline"].into_iter().for_each(copy_from_proc);
        }
        // Going on would pass for a test that reaches nothing.
        if mapping as isize == -1 { abort() } else { mapping.cast() }
    }
}

/// Leaves a file of `/proc/self` beside the control files, so that the call can be repeated.
fn copy_from_proc(name: &CStr) {
    let mut path = [0 as c_char; 1024];
    // SAFETY: as in `map`, and no stream is used unless it has opened.
    unsafe {
        let (at, room, name) = (path.as_mut_ptr(), path.len(), name.as_ptr());
        snprintf(at, room, c"/proc/self/%s".as_ptr(), name);
        let from = fopen(at, c"r".as_ptr());
        let (length, folder) = (FOLDER.len() as c_int, FOLDER.as_ptr());
        snprintf(at, room, c"%.*s/%d.%s".as_ptr(), length, folder, getpid(), name);
        let to = fopen(at, c"w".as_ptr());
        if !from.is_null() && !to.is_null() {
            while let byte @ 0.. = fgetc(from) {
                fputc(byte, to);
            }
        }
        [from, to].into_iter().filter(|it| !it.is_null()).for_each(|it| _ = fclose(it));
    }
}

unsafe extern "C" {
    fn abort() -> !;
    fn fclose(stream: *mut c_void) -> c_int;
    fn fgetc(stream: *mut c_void) -> c_int;
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void;
    fn fputc(byte: c_int, stream: *mut c_void) -> c_int;
    fn getpid() -> c_int;
    pub(super) fn close(file: c_int) -> c_int;
    pub(super) fn getenv(name: *const c_char) -> *const c_char;
    pub(super) fn getpgrp() -> c_int;
    fn lseek(file: c_int, offset: c_long, whence: c_int) -> c_long;
    fn mmap(
        at: *mut c_void,
        size: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: c_long,
    ) -> *mut c_void;
    pub(super) fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}
