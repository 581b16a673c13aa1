//! Text that needs no allocator.

use core::fmt::Write;

/// Always followed by NUL. What does not fit is dropped.
pub(crate) struct Text {
    pub(crate) bytes: [u8; 1024],
    pub(crate) length: usize,
}

impl Text {
    pub(crate) const fn new() -> Self {
        Self { bytes: [0; _], length: 0 }
    }

    pub(crate) fn room(&mut self) -> &mut [u8] {
        let end = self.bytes.len() - 1;
        &mut self.bytes[self.length..end]
    }

    pub(crate) fn push(&mut self, more: &[u8]) {
        self.length += self.room().iter_mut().zip(more).map(|(to, byte)| *to = *byte).count();
    }
}

impl Write for Text {
    fn write_str(&mut self, more: &str) -> core::fmt::Result {
        self.push(more.as_bytes());
        Ok(())
    }
}
