//! Bundles, and the blobs that hold their archives.
//!
//! An archive is cut into blobs of a bounded size. Each is written, retried and checked on its own.

use std::collections::BTreeSet;
use std::io::{self, Cursor, Read, Write};
use std::time::Duration;

use mutare_schema::{Bundle, Digest, Kind, RunId};

use crate::{Store, StoreError, layout};

const BLOB_BYTES: usize = 16 << 20;

/// Uploads what is written to it. Its errors hold a [`StoreError`].
pub struct BlobWriter<'a> {
    store: &'a Store,
    pending: Vec<u8>,
    blobs: Vec<Digest>,
    uploaded_bytes: u64,
}

/// Gives no byte of a blob before all of it is checked. Its errors hold a [`StoreError`].
pub struct BlobReader<'a> {
    store: &'a Store,
    left: std::slice::Iter<'a, Digest>,
    current: Cursor<Vec<u8>>,
}

impl Store {
    pub fn write_blobs(&self) -> BlobWriter<'_> {
        BlobWriter { store: self, pending: Vec::new(), blobs: Vec::new(), uploaded_bytes: 0 }
    }

    pub fn read_blobs<'a>(&'a self, blobs: &'a [Digest]) -> BlobReader<'a> {
        BlobReader { store: self, left: blobs.iter(), current: Cursor::default() }
    }

    pub fn put_bundle(&self, bundle: &Bundle) -> Result<(), StoreError> {
        self.put(bundle, |it| {
            layout::document(layout::bundles(bundle.run), Kind::Bundle, Digest::of_content(it))
        })
    }

    /// The latest first.
    pub fn bundles(&self, run: RunId) -> Result<Vec<Bundle>, StoreError> {
        let mut keys = self.runtime.block_on(self.backend.entries(&layout::bundles(run)))?;
        keys.retain(|it| layout::kind(&it.key) == Some(Kind::Bundle));
        keys.sort_by_key(|it| std::cmp::Reverse(it.written));
        self.get(keys.into_iter().map(|it| it.key).collect(), run, |bundle: &Bundle| bundle.run)
    }

    pub fn has_the_blobs_of(&self, bundle: &Bundle) -> Result<bool, StoreError> {
        for blob in bundle.archives.iter().flat_map(|it| &it.blobs) {
            if self.size_of(*blob)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Removes the blobs that no bundle names, but not those that a planner may be about to name.
    pub fn remove_unused_blobs(&self, older_than: Duration) -> Result<(), StoreError> {
        let blobs = self.runtime.block_on(self.backend.entries(&layout::BLOBS.into()))?;
        let mut used = BTreeSet::new();
        for (run, _) in self.runs_by_age()? {
            let archives = self.bundles(run)?.into_iter().flat_map(|it| it.archives);
            used.extend(archives.flat_map(|it| it.blobs).map(layout::blob));
        }
        let old = blobs.iter().filter(|it| it.written.elapsed().is_ok_and(|it| it > older_than));
        old.filter(|it| !used.contains(&it.key))
            .try_for_each(|it| self.runtime.block_on(self.backend.delete(&it.key)))
    }

    fn size_of(&self, blob: Digest) -> Result<Option<u64>, StoreError> {
        self.runtime.block_on(self.backend.size(&layout::blob(blob)))
    }

    fn blob(&self, content: Digest) -> Result<Vec<u8>, StoreError> {
        let key = layout::blob(content);
        let bytes = self.runtime.block_on(self.backend.read_within(&key, BLOB_BYTES as u64))?;
        let problem = match bytes {
            Some(Ok(bytes)) if Digest::of_content(&bytes) == content => return Ok(bytes),
            Some(_) => "does not hold the content that its name stands for; delete it, and run",
            None => "is missing; run",
        };
        Err(StoreError::BadBlob { name: self.backend.name(&key), problem })
    }
}

impl BlobWriter<'_> {
    /// The blobs, and how many of their bytes the store did not have yet.
    pub fn finish(mut self) -> Result<(Vec<Digest>, u64), StoreError> {
        self.upload().map(|()| (self.blobs, self.uploaded_bytes))
    }

    fn upload(&mut self) -> Result<(), StoreError> {
        let bytes = std::mem::take(&mut self.pending);
        let (content, size) = (Digest::of_content(&bytes), bytes.len() as u64);
        if self.store.size_of(content)? != Some(size) {
            self.store.put_bytes(&layout::blob(content), bytes)?;
            self.uploaded_bytes += size;
        }
        self.blobs.push(content);
        Ok(())
    }
}

impl Write for BlobWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() == BLOB_BYTES {
            self.upload().map_err(io::Error::other)?;
        }
        self.pending.write(&bytes[..bytes.len().min(BLOB_BYTES - self.pending.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for BlobReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64
            && let Some(next) = self.left.next()
        {
            self.current = Cursor::new(self.store.blob(*next).map_err(io::Error::other)?);
        }
        self.current.read(buffer)
    }
}
