//! Random bytes that are the same in every run of a test, and differ from one draw to the next.

use core::ffi::{c_int, c_long, c_uint};
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use crate::system::{Next, call, number, with_errno};
use crate::{layout, word};

/// A bit for each low descriptor that was opened on a random device.
static DEVICES: AtomicU64 = AtomicU64::new(0);

/// False if randomness is not fixed. All processes of a test count their draws together.
pub(crate) unsafe fn fill(buffer: *mut u8, length: usize) -> bool {
    let seed = word(layout::SEED).load(Relaxed);
    if seed == 0 || length == 0 || buffer.is_null() {
        return false;
    }
    let stream = scramble(seed ^ scramble(word(layout::DRAWS).fetch_add(1, Relaxed)));
    let buffer = unsafe { core::slice::from_raw_parts_mut(buffer, length) };
    for (position, chunk) in (0_u64..).zip(buffer.chunks_mut(8)) {
        let bytes = scramble(stream ^ scramble(position)).to_le_bytes();
        chunk.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte);
    }
    true
}

/// The output function of SplitMix64.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

pub(crate) fn note_opened(path: &[u8], file: c_int) {
    if matches!(path, b"/dev/urandom" | b"/dev/random") {
        DEVICES.fetch_or(bit(file), Relaxed);
    }
}

fn bit(file: c_int) -> u64 {
    1_u64.checked_shl(file as u32).unwrap_or(0)
}

/// The descriptor may have been closed and used again.
unsafe fn is_a_random_device(file: c_int) -> bool {
    const OF_THE_DESCRIPTOR: c_long = 0x1000;
    let mut status = [0_u32; 64];
    let (empty, to) = (c"".as_ptr() as c_long, status.as_mut_ptr() as c_long);
    unsafe { call(number::STATX, [file.into(), empty, OF_THE_DESCRIPTOR, 0, to]) };
    let (major, minor) = (status[32], status[33]);
    matches!((major, minor), (1, 8 | 9))
}

interpose!(read(file: c_int, buffer: *mut u8, length: usize) -> isize, |next| {
    let got = next(file, buffer, length);
    if got > 0 && DEVICES.load(Relaxed) & bit(file) != 0 && is_a_random_device(file) {
        fill(buffer, got as usize);
    }
    got
});

interpose!(readv(file: c_int, parts: *const [*mut u8; 2], count: c_int) -> isize, |next| {
    let got = next(file, parts, count);
    if got > 0 && count == 1 && DEVICES.load(Relaxed) & bit(file) != 0 && is_a_random_device(file) {
        fill((*parts)[0], got as usize);
    }
    got
});

#[unsafe(no_mangle)]
pub unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, flags: c_uint) -> isize {
    let arguments = [buffer as c_long, length as c_long, flags.into()];
    unsafe {
        if fill(buffer, length) {
            length as isize
        } else {
            with_errno(call(number::GETRANDOM, arguments)) as isize
        }
    }
}

/// OpenSSL's own generator would go on from test to test in a process that runs many. Such a
/// runtime loads the library privately, so that there is no next function to call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn RAND_bytes(buffer: *mut u8, length: c_int) -> c_int {
    static NEXT: Next = Next::new("RAND_bytes\0");
    unsafe {
        if let Some(address) = NEXT.address() {
            let next: unsafe extern "C" fn(*mut u8, c_int) -> c_int = core::mem::transmute(address);
            return next(buffer, length);
        }
        let Ok(length) = usize::try_from(length) else { return 0 };
        let mut filled = 0;
        while filled < length {
            let Ok(more) = usize::try_from(getrandom(buffer.add(filled), length - filled, 0))
            else {
                return 0;
            };
            filled += more;
        }
        1
    }
}

interpose!(getentropy(buffer: *mut u8, length: usize) -> c_int, |next| {
    let result = next(buffer, length);
    if result == 0 {
        fill(buffer, length);
    }
    result
});

interpose!(arc4random_buf(buffer: *mut u8, length: usize) -> c_int, |next| {
    // The C function returns nothing, so the result is never read.
    if fill(buffer, length) { 0 } else { next(buffer, length) }
});
