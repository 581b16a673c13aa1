//! What a child writes to a pipe or a socket, kept in bounded memory.

use std::io::{self, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::buffer::spare_capacity;
use rustix::io::{Errno, ioctl_fionread, read, retry_on_intr};

/// What a pipe usually holds when it is full.
const PIPE_BYTES: usize = 64 << 10;

pub(super) struct Stream {
    /// `None` once every writer has closed it.
    source: Option<OwnedFd>,
    bytes: Vec<u8>,
    keep: Keep,
    /// How much more may be written, kept or not. `None` once more has been.
    allowed: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) enum Keep {
    /// The last so many bytes.
    Tail(usize),
    /// Everything. More than so many bytes overflow.
    Whole(usize),
    /// As `Whole`, and a complete line ends the wait for the child.
    Lines(usize),
}

impl Stream {
    pub(super) fn new(source: OwnedFd, keep: Keep) -> Self {
        Self { source: Some(source), bytes: Vec::new(), keep, allowed: Some(u64::MAX) }
    }

    pub(super) fn pipe(keep: Keep) -> io::Result<(Self, PipeWriter)> {
        io::pipe().map(|(reader, writer)| (Self::new(reader.into(), keep), writer))
    }

    /// Makes the stream overflow after this many bytes in all.
    pub(super) fn allow(&mut self, bytes: u64) {
        self.allowed = Some(bytes);
    }

    pub(super) fn source(&self) -> Option<BorrowedFd<'_>> {
        self.source.as_ref().map(AsFd::as_fd)
    }

    pub(super) fn has_overflowed(&self) -> bool {
        self.allowed.is_none()
            || matches!(self.keep, Keep::Whole(most) | Keep::Lines(most) if self.bytes.len() > most)
    }

    pub(super) fn ends_the_wait(&self) -> bool {
        self.has_overflowed() || matches!(self.keep, Keep::Lines(_)) && self.bytes.contains(&b'\n')
    }

    /// Only for a source that `poll` called ready, since any other would block.
    pub(super) fn read_ready(&mut self) -> io::Result<()> {
        self.read(PIPE_BYTES)
    }

    /// Reads what the source holds now, and so never blocks.
    pub(super) fn read_pending(&mut self) -> io::Result<()> {
        match self.source().map_or(Ok(0), ioctl_fionread)? {
            0 => Ok(()),
            pending => self.read(pending as usize),
        }
    }

    pub(super) fn take_bytes(&mut self) -> Vec<u8> {
        self.trim(1);
        std::mem::take(&mut self.bytes)
    }

    pub(super) fn take_line(&mut self) -> Option<String> {
        let end = self.bytes.iter().position(|&byte| byte == b'\n')?;
        Some(String::from_utf8_lossy(&self.bytes.drain(..=end).as_slice()[..end]).into_owned())
    }

    fn read(&mut self, room: usize) -> io::Result<()> {
        self.trim(2);
        let Some(source) = &self.source else { return Ok(()) };
        self.bytes.reserve(room);
        match retry_on_intr(|| read(source, spare_capacity(&mut self.bytes))) {
            // A socket is reset when the child exits with a request unread.
            Ok(0) | Err(Errno::CONNRESET) => self.source = None,
            Ok(length) => self.allowed = self.allowed.and_then(|it| it.checked_sub(length as u64)),
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Cuts a tail to its size once it is `factor` times that, so that not every read moves it.
    fn trim(&mut self, factor: usize) {
        if let Keep::Tail(size) = self.keep
            && self.bytes.len() > factor * size
        {
            self.bytes.drain(..self.bytes.len() - size);
        }
    }
}
