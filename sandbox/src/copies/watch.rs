//! The kernel's notice of writes to a set of folders.

pub(super) use platform::Watch;

#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::os::fd::OwnedFd;

    use camino::Utf8PathBuf;
    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
    use rustix::io::{ioctl_fionread, read};

    /// A write through a memory map shows only as `CLOSE_WRITE`.
    const WRITES: WatchFlags = WatchFlags::MODIFY
        .union(WatchFlags::CLOSE_WRITE)
        .union(WatchFlags::ATTRIB)
        .union(WatchFlags::CREATE)
        .union(WatchFlags::DELETE)
        .union(WatchFlags::DELETE_SELF)
        .union(WatchFlags::MOVE)
        .union(WatchFlags::MOVE_SELF);

    #[derive(Debug)]
    pub(crate) struct Watch(OwnedFd);

    impl Watch {
        pub(crate) fn start() -> io::Result<Self> {
            Ok(Self(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?))
        }

        pub(crate) fn cover(&self, folders: impl Iterator<Item = Utf8PathBuf>) -> io::Result<()> {
            for folder in folders {
                let flags = WRITES | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW;
                inotify::add_watch(&self.0, folder.as_std_path(), flags)?;
            }
            Ok(())
        }

        /// Events stay unread, so any number of threads get the same answer. An overflow is an event.
        pub(crate) fn has_news(&self) -> bool {
            ioctl_fionread(&self.0) != Ok(0)
        }

        /// Drops the events so far, and ends even if more keep coming.
        pub(crate) fn forget(&self) {
            let pending = ioctl_fionread(&self.0).unwrap_or(0);
            let _ = read(&self.0, vec![0; pending as usize].as_mut_slice());
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::io;

    use camino::Utf8PathBuf;

    #[derive(Debug)]
    pub(crate) enum Watch {}

    impl Watch {
        pub(crate) fn start() -> io::Result<Self> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub(crate) fn cover(&self, _: impl Iterator<Item = Utf8PathBuf>) -> io::Result<()> {
            match *self {}
        }

        pub(crate) fn has_news(&self) -> bool {
            match *self {}
        }

        pub(crate) fn forget(&self) {
            match *self {}
        }
    }
}
