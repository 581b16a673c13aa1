//! The functions that take a path or give a file's times.

use core::ffi::{CStr, c_char, c_int, c_uint, c_void};

use crate::date::{Time, show_file_time};
use crate::layout::{FOUND, LISTED, MISSING, OPENED, REFUSED};
use crate::system::{EACCES, ENOENT, WORKING_FOLDER as HERE, errno};
use crate::{log, random};

type Path = *const c_char;

/// Logs a call that has failed with this error, and passes its result on.
unsafe fn note(kind: u8, error: c_int, result: c_int, folder: c_int, path: Path) -> c_int {
    unsafe {
        if result < 0 && *errno() == error {
            log::path(kind, folder, path);
        }
    }
    result
}

pub(crate) unsafe fn after_write(result: c_int, folder: c_int, path: Path) -> c_int {
    unsafe { note(REFUSED, EACCES, result, folder, path) }
}

unsafe fn after_read(result: c_int, folder: c_int, path: Path) -> c_int {
    unsafe { after_lookup(OPENED, result, folder, path) }
}

unsafe fn after_lookup(kind: u8, result: c_int, folder: c_int, path: Path) -> c_int {
    unsafe {
        if result >= 0 {
            log::path(kind, folder, path);
        }
        note(MISSING, ENOENT, result, folder, path)
    }
}

unsafe fn after_open(file: c_int, folder: c_int, path: Path, flags: c_int) -> c_int {
    const WRITES_OR_CREATES: c_int = 0o103;
    const READS_AND_WRITES: c_int = 2;
    const READS_ONLY_WHAT_IT_WRITES: c_int = 0o1201;
    unsafe {
        if file >= 0 {
            random::note_opened(CStr::from_ptr(path).to_bytes(), file);
        }
        match flags & WRITES_OR_CREATES {
            0 => after_read(file, folder, path),
            READS_AND_WRITES => after_write(after_read(file, folder, path), folder, path),
            _ if file >= 0 && flags & READS_ONLY_WHAT_IT_WRITES == 0 => {
                after_read(file, folder, path)
            }
            _ => after_write(file, folder, path),
        }
    }
}

/// Both architectures have the three times of `struct stat` at this offset.
unsafe fn after_stat(result: c_int, folder: c_int, path: Path, status: *mut c_void) -> c_int {
    unsafe {
        if result == 0 {
            (*status.byte_add(72).cast::<[Time; 3]>()).iter_mut().for_each(show_file_time);
        }
        after_lookup(FOUND, result, folder, path)
    }
}

pub(crate) unsafe fn after_statx(
    result: c_int,
    folder: c_int,
    path: Path,
    status: *mut c_void,
) -> c_int {
    unsafe {
        if result == 0 {
            (*status.byte_add(64).cast::<[Time; 4]>()).iter_mut().for_each(show_file_time);
        }
        after_lookup(FOUND, result, folder, path)
    }
}

interpose!(open | open64(path: Path, flags: c_int, mode: c_uint) -> c_int,
    |next| after_open(next(path, flags, mode), HERE, path, flags));

interpose!(openat | openat64(folder: c_int, path: Path, flags: c_int, mode: c_uint) -> c_int,
    |next| after_open(next(folder, path, flags, mode), folder, path, flags));

interpose!(fopen | fopen64(path: Path, mode: *const c_char) -> *mut c_void, |next| {
    let stream = next(path, mode);
    if matches!(CStr::from_ptr(mode).to_bytes(), [b'r', rest @ ..] if !rest.contains(&b'+')) {
        after_read(-c_int::from(stream.is_null()), HERE, path);
    } else if stream.is_null() {
        after_write(-1, HERE, path);
    } else if matches!(CStr::from_ptr(mode).to_bytes(), [b'r' | b'a', rest @ ..] if rest.contains(&b'+')) {
        after_read(0, HERE, path);
    }
    stream
});

interpose!(opendir(path: Path) -> *mut c_void, |next| {
    let stream = next(path);
    if stream.is_null() {
        after_read(-1, HERE, path);
    } else {
        log::path(LISTED, HERE, path);
    }
    stream
});

interpose!(access(path: Path, mode: c_int) -> c_int, |next| after_lookup(FOUND, next(path, mode), HERE, path));

interpose!(faccessat(folder: c_int, path: Path, mode: c_int, flags: c_int) -> c_int,
    |next| after_lookup(FOUND, next(folder, path, mode, flags), folder, path));

interpose!(stat | stat64 | lstat | lstat64(path: Path, status: *mut c_void) -> c_int,
    |next| after_stat(next(path, status), HERE, path, status));

interpose!(fstat | fstat64(file: c_int, status: *mut c_void) -> c_int,
    |next| after_stat(next(file, status), file, core::ptr::null(), status));

interpose!(fstatat | fstatat64(folder: c_int, path: Path, status: *mut c_void, flags: c_int) -> c_int,
    |next| after_stat(next(folder, path, status, flags), folder, path, status));

// Programs that were linked with a glibc before 2.33 call these.
interpose!(__xstat | __xstat64 | __lxstat | __lxstat64(version: c_int, path: Path, status: *mut c_void) -> c_int,
    |next| after_stat(next(version, path, status), HERE, path, status));

interpose!(__fxstat | __fxstat64(version: c_int, file: c_int, status: *mut c_void) -> c_int,
    |next| after_stat(next(version, file, status), file, core::ptr::null(), status));

interpose!(__fxstatat | __fxstatat64(version: c_int, folder: c_int, path: Path, status: *mut c_void, flags: c_int) -> c_int,
    |next| after_stat(next(version, folder, path, status, flags), folder, path, status));

interpose!(statx(folder: c_int, path: Path, flags: c_int, mask: c_uint, status: *mut c_void) -> c_int,
    |next| after_statx(next(folder, path, flags, mask, status), folder, path, status));

interpose!(creat | creat64 | mkdir(path: Path, mode: c_uint) -> c_int,
    |next| after_write(next(path, mode), HERE, path));

interpose!(mkdirat | unlinkat(folder: c_int, path: Path, how: c_uint) -> c_int,
    |next| after_write(next(folder, path, how), folder, path));

interpose!(mkostemp | mkostemp64(path: Path, flags: c_int) -> c_int,
    |next| after_write(next(path, flags), HERE, path));

interpose!(unlink | rmdir | remove | mkstemp | mkstemp64(path: Path) -> c_int,
    |next| after_write(next(path), HERE, path));

interpose!(rename | link | symlink(from: Path, to: Path) -> c_int,
    |next| after_write(next(from, to), HERE, to));
