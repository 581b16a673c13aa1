//! Work that a fork server does once, and that each of its tests would otherwise repeat.

use core::ffi::{c_char, c_int, c_long, c_ulong};

use crate::system::{call, getauxval, number};
use crate::{date, stack};

/// A test touches little of a larger segment, so copying its page table would not pay.
const MOST_SEGMENT_BYTES: u64 = 4 << 20;

/// The start of `dl_phdr_info`.
#[repr(C)]
struct Object {
    base: u64,
    name: *const c_char,
    segments: *const Segment,
    count: u16,
}

/// `Elf64_Phdr`.
#[repr(C)]
struct Segment {
    kind: u32,
    flags: u32,
    offset: u64,
    address: u64,
    physical_address: u64,
    file_bytes: u64,
    bytes: u64,
    alignment: u64,
}

pub(crate) unsafe fn prepare() {
    const PROCESSOR_TIME: c_int = 2;
    unsafe {
        stack::remember();
        // The first call looks libc's function up.
        date::clock_gettime(PROCESSOR_TIME, &mut date::Time::default());
        dl_iterate_phdr(keep_mapped, 0);
    }
}

/// A fork leaves code and constants unmapped, and the child then spends a sixth of a quick test's
/// time on page faults. But a fork copies the page table of a mapping that holds a private page, so
/// each gets one. Where any of this is refused, tests only take longer.
unsafe extern "C" fn keep_mapped(object: &Object, _: usize, _: usize) -> c_int {
    const LOADED: u32 = 1;
    const PAGE_SIZE: c_ulong = 6;
    const READ: c_long = 1;
    const WRITE: c_long = 2;
    const EXECUTE: c_long = 4;
    const POPULATE_READ: c_long = 22;
    const POPULATE_WRITE: c_long = 23;
    const KERNELS_OWN: c_ulong = 33;
    if object.base == getauxval(KERNELS_OWN) {
        return 0;
    }
    let segments = unsafe { core::slice::from_raw_parts(object.segments, object.count.into()) };
    for segment in segments.iter().filter(|it| it.kind == LOADED && it.bytes <= MOST_SEGMENT_BYTES)
    {
        let access = match segment.flags {
            0b100 => READ,
            0b101 => READ | EXECUTE,
            _ => continue,
        };
        let first = object.base + segment.address;
        let start = first & !(getauxval(PAGE_SIZE) - 1);
        let (start, bytes) = (start as c_long, (first + segment.bytes - start) as c_long);
        unsafe {
            if call(number::MPROTECT, [start, bytes, access | WRITE]) == 0 {
                call(number::MADVISE, [start, 1, POPULATE_WRITE]);
                call(number::MPROTECT, [start, bytes, access]);
                call(number::MADVISE, [start, bytes, POPULATE_READ]);
            }
        }
    }
    0
}

unsafe extern "C" {
    fn dl_iterate_phdr(each: unsafe extern "C" fn(&Object, usize, usize) -> c_int, data: usize);
}
