//! A child's output, kept in bounded memory.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::io::ioctl_fionread;

pub(super) struct Stream {
    /// Gone once every writer has closed it.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    limit: usize,
    keep: Keep,
    /// How much more may be printed, kept or not. `None` once more has been.
    allowed: Option<u64>,
}

#[derive(PartialEq)]
enum Keep {
    Tail,
    Whole,
}

impl Stream {
    pub(super) fn tail(limit: usize) -> io::Result<(Self, PipeWriter)> {
        Self::new(Keep::Tail, limit)
    }

    pub(super) fn whole(limit: usize) -> io::Result<(Self, PipeWriter)> {
        Self::new(Keep::Whole, limit)
    }

    fn new(keep: Keep, limit: usize) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        Ok((
            Self { pipe: Some(reader), bytes: Vec::new(), limit, keep, allowed: Some(u64::MAX) },
            writer,
        ))
    }

    /// Makes it overflow after this many bytes in all.
    pub(super) fn allow(&mut self, bytes: u64) {
        self.allowed = Some(bytes);
    }

    pub(super) fn pipe(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    pub(super) fn has_overflowed(&self) -> bool {
        self.allowed.is_none() || self.keep == Keep::Whole && self.bytes.len() > self.limit
    }

    /// For a pipe that `poll` called ready: if it holds nothing, it has ended.
    pub(super) fn read_ready(&mut self) -> io::Result<()> {
        if self.read()? == 0 {
            self.pipe = None;
        }
        Ok(())
    }

    pub(super) fn read_pending(&mut self) -> io::Result<()> {
        self.read().map(drop)
    }

    pub(super) fn into_bytes(mut self) -> Vec<u8> {
        self.take_bytes()
    }

    pub(super) fn take_bytes(&mut self) -> Vec<u8> {
        self.trim();
        std::mem::take(&mut self.bytes)
    }

    /// Reads what the pipe holds now, and so never blocks.
    fn read(&mut self) -> io::Result<usize> {
        if self.keep == Keep::Tail && self.bytes.len() > 2 * self.limit {
            self.trim();
        }
        let Some(pipe) = &mut self.pipe else { return Ok(0) };
        let pending = ioctl_fionread(&*pipe)?;
        self.allowed = self.allowed.and_then(|allowed| allowed.checked_sub(pending));
        self.bytes.reserve(pending as usize);
        pipe.take(pending).read_to_end(&mut self.bytes)
    }

    fn trim(&mut self) {
        self.bytes.drain(..self.bytes.len().saturating_sub(self.limit));
    }
}
