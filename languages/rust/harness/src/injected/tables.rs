//! Records which tables a test reads: their pages are unreadable until it does.

use core::ffi::{c_int, c_void};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::order::{is_a_probe, set};
use super::{WATCH_TABLES, control, keep};

/// The numbers and structures here are those of these systems.
const IS_SUPPORTED: bool = cfg!(all(
    target_os = "linux",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
));
const SEGMENTATION_FAULT: c_int = 11;
const WITH_AN_ADDRESS: c_int = 4;
const NO_ACCESS: c_int = 0;
const READ_WRITE: c_int = 3;

/// A value that shares no page with another.
#[repr(C, align(4096))]
pub struct Pages<T>(pub T);

struct Table {
    start: *mut c_void,
    bytes: usize,
    cell: u32,
    earlier: *mut Table,
}

static LAST: AtomicPtr<Table> = AtomicPtr::new(core::ptr::null_mut());

#[repr(C)]
struct Action {
    handler: Option<unsafe extern "C" fn(c_int, &Fault)>,
    mask: [u64; 16],
    flags: c_int,
    restorer: usize,
}

#[repr(C)]
struct Fault {
    _kind: [c_int; 3],
    address: usize,
}

/// Has `cell` set when the table is read, or at once if that cannot be seen. Called before `main`.
pub fn watch<T>(cell: u32, table: *mut Pages<T>) {
    if is_a_probe() && control().branch.load(Relaxed) == WATCH_TABLES {
        let (start, bytes) = (table.cast(), size_of::<Pages<T>>());
        // Bytes may go straight to a system call, which would fail and raise no signal.
        let can_be_seen = IS_SUPPORTED && align_of::<T>() > 1;
        if !(can_be_seen && hide(Table { start, bytes, cell, earlier: LAST.load(Relaxed) })) {
            set(cell);
        }
    }
}

fn hide(table: Table) -> bool {
    let table = keep(table);
    LAST.store(core::ptr::from_ref(table).cast_mut(), Release);
    // SAFETY: the pages hold only the table, and `reveal` gives them back.
    unsafe {
        getpagesize() as usize == align_of::<Pages<()>>()
            && handle_faults(Some(reveal))
            && mprotect(table.start, table.bytes, NO_ACCESS) == 0
    }
}

/// The instruction runs again afterwards. Any other fault then ends the process, as it would have.
unsafe extern "C" fn reveal(_signal: c_int, fault: &Fault) {
    // SAFETY: each pointer is null, or to a table that is never freed.
    unsafe {
        let tables = core::iter::successors(LAST.load(Acquire).as_ref(), |it| it.earlier.as_ref());
        for table in tables.filter(|it| fault.address.wrapping_sub(it.start.addr()) < it.bytes) {
            set(table.cell);
            if mprotect(table.start, table.bytes, READ_WRITE) == 0 {
                return;
            }
        }
        handle_faults(None);
    }
}

unsafe fn handle_faults(handler: Option<unsafe extern "C" fn(c_int, &Fault)>) -> bool {
    let action = Action { handler, mask: [0; 16], flags: WITH_AN_ADDRESS, restorer: 0 };
    // SAFETY: `Action` is the system's structure.
    unsafe { sigaction(SEGMENTATION_FAULT, &action, core::ptr::null_mut()) == 0 }
}

unsafe extern "C" {
    fn getpagesize() -> c_int;
    fn mprotect(start: *mut c_void, bytes: usize, access: c_int) -> c_int;
    fn sigaction(signal: c_int, new: *const Action, old: *mut Action) -> c_int;
}
