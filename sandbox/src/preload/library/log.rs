//! Appending to the log, which has room only in a logged run.

use core::ffi::{CStr, c_char, c_int, c_long};
use core::fmt::Write;
use core::sync::atomic::Ordering::Relaxed;

use crate::system::{self, WORKING_FOLDER, call, number};
use crate::text::Text;
use crate::{layout, word};

/// The shared file's path, written once before the program starts.
static mut PATH: Text = Text::new();

pub(crate) unsafe fn keep_path(path: &[u8]) {
    let mut text = Text::new();
    text.push(path);
    unsafe { PATH = text };
}

pub(crate) unsafe fn name(kind: u8, name: &[u8]) {
    if takes_another() {
        unsafe { append(kind, |entry| entry.push(name)) }
    }
}

/// A relative `path` starts at the descriptor `folder`.
pub(crate) unsafe fn path(kind: u8, folder: c_int, path: *const c_char) {
    if path.is_null() || unsafe { *path } == 0 || !takes_another() {
        return;
    }
    let path = unsafe { CStr::from_ptr(path) }.to_bytes();
    let fill = |entry: &mut Text| {
        if !path.starts_with(b"/") {
            let mut link = Text::new();
            let _ = match folder {
                WORKING_FOLDER => write!(link, "/proc/self/cwd"),
                _ => write!(link, "/proc/self/fd/{folder}"),
            };
            let (link, room) = (link.bytes.as_ptr() as c_long, entry.room());
            let arguments = [0, link, room.as_mut_ptr() as c_long, room.len() as c_long];
            entry.length += unsafe { call(number::READLINKAT, arguments) }.max(0) as usize;
            entry.push(b"/");
        }
        entry.push(path);
    };
    unsafe { append(kind, fill) }
}

pub(crate) fn is_on() -> bool {
    word(layout::LOG_ROOM).load(Relaxed) > 0
}

/// Whether a folder above the shared file is closed to this process.
pub(crate) unsafe fn is_out_of_reach() -> bool {
    const PATH_ONLY: c_long = 0o10000000;
    unsafe {
        let file = system::open((&raw const PATH.bytes).cast(), PATH_ONLY);
        call(number::CLOSE, [file]);
        file == -c_long::from(system::EACCES)
    }
}

fn takes_another() -> bool {
    word(layout::LOG_ROOM).fetch_update(Relaxed, Relaxed, |room| room.checked_sub(1)).is_ok()
}

/// Not inlined, so that a function which logs nothing has no buffer on its stack.
#[inline(never)]
unsafe fn append(kind: u8, fill: impl FnOnce(&mut Text)) {
    const APPEND: c_long = 0o2001;
    let mut entry = Text::new();
    unsafe {
        let _ = write!(entry, "{}{} ", char::from(kind), call(number::GETPID, []));
        fill(&mut entry);
        let file = system::open((&raw const PATH.bytes).cast(), APPEND);
        call(number::WRITE, [file, entry.bytes.as_ptr() as c_long, entry.length as c_long + 1]);
        call(number::CLOSE, [file]);
    }
}
