//! For the constants that a metamutant computes before `main`.

use core::ffi::c_void;

use super::_exit;
use super::connection::getenv;

/// Gives a temporary the lifetime that it has in a constant.
pub fn keep<T>(value: T) -> &'static T {
    let alignment = align_of::<T>().max(size_of::<usize>());
    let size = size_of::<T>().max(1).next_multiple_of(alignment);
    // SAFETY: the memory is new, has the type's size and alignment, and is never freed.
    unsafe {
        let place = aligned_alloc(alignment, size).cast::<T>();
        assert!(!place.is_null());
        place.write(value);
        &*place
    }
}

/// The compiler judges a call by its type alone, so this stands for any value.
pub const fn any<T>() -> Option<T> {
    None
}

/// `variable` ends in NUL.
pub fn exit_if_set(variable: &[u8]) {
    // SAFETY: the name ends in NUL, and `_exit` has no preconditions.
    unsafe {
        if variable.ends_with(&[0]) && !getenv(variable.as_ptr().cast()).is_null() {
            _exit(0)
        }
    }
}

unsafe extern "C" {
    fn aligned_alloc(alignment: usize, size: usize) -> *mut c_void;
}
