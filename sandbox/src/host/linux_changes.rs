//! The kernel's notice of which files and folders change.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

#[derive(Debug)]
pub(crate) struct ChangeNotice(OwnedFd);

impl ChangeNotice {
    pub(crate) fn start() -> io::Result<Self> {
        Ok(Self(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?))
    }

    /// Gives the number that its events have. A folder tells only of itself and its list of entries.
    pub(crate) fn add(&self, path: &Path, metadata: &Metadata) -> io::Result<i32> {
        let mut flags = super::WRITES | WatchFlags::DONT_FOLLOW;
        flags.set(WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE, !metadata.is_dir());
        Ok(inotify::add_watch(&self.0, path, flags)?)
    }

    /// Hands over each number, an entry's name or an empty one, and whether the watch has ended.
    /// Fails if any event was lost.
    pub(crate) fn drain(&self, mut each: impl FnMut(i32, &OsStr, bool)) -> io::Result<()> {
        let (mut buffer, mut result) = ([MaybeUninit::uninit(); 16384], Ok(()));
        let mut events = inotify::Reader::new(&self.0, &mut buffer);
        loop {
            match events.next() {
                Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                    result = Err(Errno::OVERFLOW.into());
                }
                Ok(event) => {
                    let name = OsStr::from_bytes(event.file_name().unwrap_or_default().to_bytes());
                    each(event.wd(), name, event.events().contains(ReadFlags::IGNORED));
                }
                Err(Errno::AGAIN) => return result,
                Err(error) => return Err(error.into()),
            }
        }
    }
}
