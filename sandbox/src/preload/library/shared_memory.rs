//! Named semaphores and shared memory, as files in the job's `TMPDIR`. libc keeps them in
//! `/dev/shm`, among those of every other program, and a test may not write there.

use core::ffi::{CStr, c_char, c_int, c_long, c_uint, c_void};
use core::fmt::Write;

use crate::system::{self, EEXIST, WORKING_FOLDER, call, number, with_errno};
use crate::text::Text;

/// The bytes of a `sem_t`.
type Semaphore = [u64; 4];

const HERE: c_long = WORKING_FOLDER as c_long;
const READ_WRITE: c_int = 2;
const CREATE: c_int = 0o100;
const EXCLUSIVE: c_int = 0o200;

unsafe fn path(kind: &str, name: *const c_char) -> Text {
    let (folder, mut path) = (unsafe { system::variable(b"TMPDIR") }, Text::new());
    path.push(
        if folder.is_null() { c"/dev/shm" } else { unsafe { CStr::from_ptr(folder) } }.to_bytes(),
    );
    let _ = write!(path, "/{kind}.");
    unsafe { CStr::from_ptr(name) }.to_bytes().split(|it| *it == b'/').for_each(|it| path.push(it));
    path
}

unsafe fn open(path: &Text, flags: c_int, mode: c_uint) -> c_long {
    const CLOSE_ON_EXEC: c_int = 0o2000000;
    let (path, flags) = (path.bytes.as_ptr() as c_long, flags | CLOSE_ON_EXEC);
    unsafe { call(number::OPENAT, [HERE, path, flags.into(), mode.into()]) }
}

unsafe fn remove(path: &Text) -> c_long {
    unsafe { call(number::UNLINKAT, [HERE, path.bytes.as_ptr() as c_long]) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shm_open(name: *const c_char, flags: c_int, mode: c_uint) -> c_int {
    unsafe { with_errno(open(&path("shm", name), flags, mode)) as c_int }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shm_unlink(name: *const c_char) -> c_int {
    unsafe { with_errno(remove(&path("shm", name))) as c_int }
}

/// The semaphore gets its name only once it is whole.
unsafe fn create_semaphore(path: &Text, mode: c_uint, value: c_uint) -> c_long {
    const BETWEEN_PROCESSES: c_int = 1;
    let (mut draft, mut semaphore) = (Text::new(), Semaphore::default());
    draft.push(&path.bytes[..path.length]);
    unsafe {
        let _ = write!(draft, ".{}", call(number::GETTID, []));
        let file = open(&draft, READ_WRITE | CREATE, mode);
        if file < 0 {
            return file;
        }
        let Some(init) = SEM_INIT.address() else { return -c_long::from(system::ENOSYS) };
        let init: unsafe extern "C" fn(*mut Semaphore, c_int, c_uint) = core::mem::transmute(init);
        init(&mut semaphore, BETWEEN_PROCESSES, value);
        call(number::WRITE, [file, semaphore.as_ptr() as c_long, size_of::<Semaphore>() as c_long]);
        call(number::CLOSE, [file]);
        let [from, to] = [&draft, path].map(|it| it.bytes.as_ptr() as c_long);
        let linked = call(number::LINKAT, [HERE, from, HERE, to]);
        remove(&draft);
        linked
    }
}

/// Looked up, because before glibc 2.34 not every program has it.
static SEM_INIT: system::Next = system::Next::new("sem_init\0");

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sem_open(
    name: *const c_char,
    flags: c_int,
    mode: c_uint,
    value: c_uint,
) -> *mut c_void {
    unsafe {
        let path = path("sem", name);
        let created = if flags & CREATE == 0 { 0 } else { create_semaphore(&path, mode, value) };
        let may_open = created == 0 || created == -c_long::from(EEXIST) && flags & EXCLUSIVE == 0;
        let file = with_errno(if may_open { open(&path, READ_WRITE, 0) } else { created });
        if file < 0 {
            return core::ptr::null_mut();
        }
        with_errno(system::map_and_close(file, size_of::<Semaphore>())).max(0) as *mut c_void
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sem_close(semaphore: *mut c_void) -> c_int {
    let arguments = [semaphore as c_long, size_of::<Semaphore>() as c_long];
    unsafe { with_errno(call(number::MUNMAP, arguments)) as c_int }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sem_unlink(name: *const c_char) -> c_int {
    unsafe { with_errno(remove(&path("sem", name))) as c_int }
}
