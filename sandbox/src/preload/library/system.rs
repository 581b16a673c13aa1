//! The kernel and libc, reached without any function that this library stands in for.

use core::arch::asm;
use core::ffi::{CStr, c_char, c_int, c_long, c_void};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;

pub(crate) const ENOENT: c_int = 2;
pub(crate) const EACCES: c_int = 13;
pub(crate) const EEXIST: c_int = 17;
pub(crate) const ENOSYS: c_int = 38;
pub(crate) const WORKING_FOLDER: c_int = -100;

pub(crate) mod number {
    use core::ffi::c_long;

    const fn pick(on_x86_64: c_long, on_aarch64: c_long) -> c_long {
        if cfg!(target_arch = "x86_64") { on_x86_64 } else { on_aarch64 }
    }

    pub(crate) const BIND: c_long = pick(49, 200);
    pub(crate) const CLOCK_GETTIME: c_long = pick(228, 113);
    pub(crate) const CLOSE: c_long = pick(3, 57);
    pub(crate) const FUTEX: c_long = pick(202, 98);
    pub(crate) const GETPID: c_long = pick(39, 172);
    pub(crate) const GETRANDOM: c_long = pick(318, 278);
    pub(crate) const GETSOCKOPT: c_long = pick(55, 209);
    pub(crate) const GETTID: c_long = pick(186, 178);
    pub(crate) const LINKAT: c_long = pick(265, 37);
    pub(crate) const MADVISE: c_long = pick(28, 233);
    pub(crate) const MMAP: c_long = pick(9, 222);
    pub(crate) const MPROTECT: c_long = pick(10, 226);
    pub(crate) const MUNMAP: c_long = pick(11, 215);
    pub(crate) const OPENAT: c_long = pick(257, 56);
    pub(crate) const PRLIMIT: c_long = pick(302, 261);
    pub(crate) const READLINKAT: c_long = pick(267, 78);
    pub(crate) const SETSOCKOPT: c_long = pick(54, 208);
    pub(crate) const SOCKET: c_long = pick(41, 198);
    pub(crate) const STATX: c_long = pick(332, 291);
    pub(crate) const UNLINKAT: c_long = pick(263, 35);
    pub(crate) const WRITE: c_long = pick(1, 64);
}

/// An error is a negative number, and `errno` stays as it is.
pub(crate) unsafe fn call<const N: usize>(number: c_long, given: [c_long; N]) -> c_long {
    let [a, b, c, d, e, f] = core::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
    let result;
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "syscall",
            inlateout("rax") number => result,
            in("rdi") a, in("rsi") b, in("rdx") c, in("r10") d, in("r8") e, in("r9") f,
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "svc 0",
            in("x8") number,
            inlateout("x0") a => result,
            in("x1") b, in("x2") c, in("x3") d, in("x4") e, in("x5") f,
            options(nostack),
        );
    }
    result
}

/// The result of [`call`], as libc would give it.
pub(crate) unsafe fn with_errno(result: c_long) -> c_long {
    if !(-4095..0).contains(&result) {
        return result;
    }
    unsafe { *errno() = -result as c_int };
    -1
}

pub(crate) unsafe fn open(path: *const c_char, flags: c_long) -> c_long {
    const CLOSE_ON_EXEC: c_long = 0o2000000;
    unsafe { call(number::OPENAT, [WORKING_FOLDER.into(), path as c_long, flags | CLOSE_ON_EXEC]) }
}

/// Maps the file shared and writable. The result is that of [`call`].
pub(crate) unsafe fn map_and_close(file: c_long, bytes: usize) -> c_long {
    const READABLE_WRITABLE: c_long = 3;
    const SHARED: c_long = 1;
    unsafe {
        let mapping = call(number::MMAP, [0, bytes as c_long, READABLE_WRITABLE, SHARED, file, 0]);
        call(number::CLOSE, [file]);
        mapping
    }
}

/// A variable's value, or null if it is not set.
pub(crate) unsafe fn variable(name: &[u8]) -> *const c_char {
    unsafe {
        let mut entry = environ;
        while !entry.is_null() && !(*entry).is_null() {
            if let Some([b'=', ..]) = CStr::from_ptr(*entry).to_bytes().strip_prefix(name) {
                return (*entry).add(name.len() + 1);
            }
            entry = entry.add(1);
        }
    }
    core::ptr::null()
}

/// The function of this name that a program would have without this library.
pub(crate) struct Next {
    /// Ends in NUL.
    name: &'static str,
    address: AtomicPtr<c_void>,
}

impl Next {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { name, address: AtomicPtr::new(core::ptr::null_mut()) }
    }

    pub(crate) unsafe fn address(&self) -> Option<*mut c_void> {
        const AFTER_THIS_LIBRARY: *mut c_void = -1_isize as _;
        let (name, mut address) = (self.name.as_ptr().cast(), self.address.load(Relaxed));
        if address.is_null() {
            // Before glibc 2.36, `dlsym` gives this function's obsolete version.
            address = if cfg!(target_arch = "x86_64") && self.name == "pthread_cond_timedwait\0" {
                unsafe { dlvsym(AFTER_THIS_LIBRARY, name, c"GLIBC_2.3.2".as_ptr()) }
            } else {
                unsafe { dlsym(AFTER_THIS_LIBRARY, name) }
            };
            self.address.store(address, Relaxed);
        }
        (!address.is_null()).then_some(address)
    }
}

#[link(name = "c")]
#[link(name = "dl")]
unsafe extern "C" {
    static environ: *const *const c_char;
    pub(crate) safe fn abort() -> !;
    pub(crate) safe fn getauxval(kind: core::ffi::c_ulong) -> core::ffi::c_ulong;
    pub(crate) safe fn pthread_self() -> usize;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlvsym(handle: *mut c_void, name: *const c_char, version: *const c_char) -> *mut c_void;
    #[link_name = "__errno_location"]
    pub(crate) safe fn errno() -> *mut c_int;
}
