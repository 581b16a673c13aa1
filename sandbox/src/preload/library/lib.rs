//! A library that every process of a test preloads. It stands in for some functions of libc, to
//! fix the randomness and the clocks, and to log what a test wants of its machine.
//!
//! `build.rs` compiles it on its own. It allocates nothing, since an allocator may be its caller.
//! Each function has the contract of the C function of its name.

#![no_std]
#![expect(clippy::missing_safety_doc, reason = "the contracts are libc's")]

/// Defines a C function. In its body, `$next` calls the one that it stands in for.
macro_rules! interpose {
    ($name:ident | $($others:ident)|+ ($($parameters:tt)*) $($rest:tt)*) => {
        interpose!($name($($parameters)*) $($rest)*);
        interpose!($($others)|+ ($($parameters)*) $($rest)*);
    };
    ($name:ident ($($parameter:ident: $type:ty),*) -> $result:ty, |$next:ident| $body:expr) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> $result {
            static NEXT: $crate::system::Next = $crate::system::Next::new(concat!(stringify!($name), "\0"));
            unsafe {
                let Some(address) = NEXT.address() else {
                    *$crate::system::errno() = $crate::system::ENOSYS;
                    return -1_isize as $result;
                };
                let $next: unsafe extern "C" fn($($type),*) -> $result = core::mem::transmute(address);
                $body
            }
        }
    };
}

mod children;
mod date;
mod files;
mod fork_server;
mod layout;
mod log;
mod loopback;
mod random;
mod shared_memory;
mod sockets;
mod stack;
mod system;
mod text;
mod timer;
mod users;

use core::ffi::{CStr, c_char, c_int, c_long, c_ulong};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicPtr, AtomicU64};

use system::{call, number};

type Words = [AtomicU64; layout::WORDS];

/// The words in force where there is no shared file. All zero, they change nothing.
static IDLE: Words = [const { AtomicU64::new(0) }; layout::WORDS];
static SHARED: AtomicPtr<Words> = AtomicPtr::new((&raw const IDLE).cast_mut());

fn word(position: usize) -> &'static AtomicU64 {
    // SAFETY: the pointer is to `IDLE`, or to a mapping that is never removed.
    unsafe { &(*SHARED.load(Relaxed))[position] }
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: unsafe extern "C" fn() = map_the_shared_file;

unsafe extern "C" fn map_the_shared_file() {
    const READ_WRITE: c_long = 2;
    const PROGRAM: c_ulong = 31;

    unsafe {
        let path = system::variable(layout::VARIABLE.as_bytes());
        let file = if path.is_null() { -1 } else { system::open(path, READ_WRITE) };
        if file < 0 {
            return;
        }
        let mapping = system::map_and_close(file, size_of::<Words>());
        if mapping > 0 {
            log::keep_path(CStr::from_ptr(path).to_bytes());
            SHARED.store(mapping as *mut Words, Relaxed);
            log::path(layout::OPENED, system::WORKING_FOLDER, system::getauxval(PROGRAM) as _);
        }
        if word(layout::STACK_FACTOR).load(Relaxed) > 1 {
            stack::enlarge_the_main_one();
        }
        if !system::variable(layout::FORK_SERVER.as_bytes()).is_null() {
            fork_server::prepare();
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn getenv(name: *const c_char) -> *const c_char {
    unsafe {
        let name = CStr::from_ptr(name).to_bytes();
        let value = system::variable(name);
        let kind = match value.is_null() {
            _ if word(layout::LOGS_VARIABLES).load(Relaxed) == 0 => return value,
            _ if name == layout::FORK_SERVER.as_bytes() => layout::FORK_POINT,
            _ if name.starts_with(b"MUTARE_") => return value,
            true => layout::UNSET_VARIABLE,
            false => layout::READ_VARIABLE,
        };
        log::name(kind, name);
        value
    }
}

/// Libraries that support an old libc make these calls through here. On both architectures, a
/// variadic function gets its integers as any other does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn syscall(
    which: c_long,
    a: c_long,
    b: c_long,
    c: c_long,
    d: c_long,
    e: c_long,
    f: c_long,
) -> c_long {
    const FUTEX_CLOCK_REALTIME: c_long = 256;
    const FUTEX_OPERATION: c_long = 127;
    const FUTEX_WAIT_BITSET: c_long = 9;
    unsafe {
        let result = match which {
            number::GETRANDOM if random::fill(a as *mut u8, b as usize) => b,
            number::FUTEX
                if b & FUTEX_CLOCK_REALTIME != 0 || b & FUTEX_OPERATION == FUTEX_WAIT_BITSET =>
            {
                date::with_real(d as _, |deadline| call(which, [a, b, c, deadline as c_long, e, f]))
            }
            _ => call(which, [a, b, c, d, e, f]),
        };
        let result = system::with_errno(result);
        if which == number::STATX {
            files::after_statx(result as c_int, a as c_int, b as _, e as _);
        }
        result
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    system::abort()
}
