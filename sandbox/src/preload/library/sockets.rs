//! Logging which servers a test calls, and which it runs itself.

use core::ffi::{c_int, c_uint};
use core::fmt::Write;

use crate::layout::{CONNECTED, LISTENED};
use crate::loopback::{Moved, VERSION_4, VERSION_6};
use crate::system::{EACCES, WORKING_FOLDER, errno};
use crate::text::Text;
use crate::{files, log};

const UNIX: u16 = 1;
const INTERNET: [u16; 2] = [VERSION_4, VERSION_6];

/// Not inlined, so that a function which logs nothing has no buffer on its stack.
#[inline(never)]
unsafe fn note(kind: u8, address: *const u16, length: c_uint) {
    let bytes = unsafe { core::slice::from_raw_parts(address.cast::<u8>(), length as usize) };
    let Some((family, rest)) = bytes.split_first_chunk() else { return };
    let mut name = Text::new();
    match (u16::from_ne_bytes(*family), rest) {
        // An abstract name starts with NUL.
        (UNIX, _) => name.push(rest.split(|it| *it == 0).find(|it| !it.is_empty()).unwrap_or(&[])),
        (family, [high, low, ..]) if INTERNET.contains(&family) => {
            let _ = write!(name, "port {}", u16::from_be_bytes([*high, *low]));
        }
        _ => return,
    }
    unsafe { log::name(kind, &name.bytes[..name.length]) }
}

interpose!(connect(socket: c_int, address: *const u16, length: c_uint) -> c_int, |next| {
    if log::is_on() && !address.is_null() {
        note(CONNECTED, address, length);
    }
    match Moved::for_connect(socket, address, length) {
        Some(moved) => next(socket, moved.address(), length),
        None => next(socket, address, length),
    }
});

interpose!(bind(socket: c_int, address: *const u16, length: c_uint) -> c_int, |next| {
    let moved = Moved::for_bind(socket, address, length).map(|it| next(socket, it.address(), length));
    // A socket for version 6 alone cannot have the group's address.
    let moved = moved.filter(|&result| result == 0 || *address == VERSION_4);
    let result = moved.unwrap_or_else(|| next(socket, address, length));
    if result < 0 && *errno() == EACCES && *address == UNIX {
        files::after_write(result, WORKING_FOLDER, address.add(1).cast());
    }
    if result == 0 && log::is_on() {
        // The kernel may have chosen the port.
        let (mut bound, mut length) = ([0_u16; 64], 128);
        if getsockname(socket, bound.as_mut_ptr(), &mut length) == 0 {
            note(LISTENED, bound.as_ptr(), length.min(128));
        }
    }
    result
});

unsafe extern "C" {
    fn getsockname(socket: c_int, address: *mut u16, length: *mut c_uint) -> c_int;
}
