//! Canonical CBOR: RFC 8949 section 4.2.1, with no floats.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};

use crate::Digest;

/// BLAKE3 is only fast on large writes.
const BUFFER_BYTES: usize = 1 << 16;

pub(crate) fn append(value: &impl Serialize, bytes: &mut Vec<u8>) {
    ciborium::into_writer(value, bytes).expect("writing to memory cannot fail");
}

pub(crate) fn hash(domain: &str, value: &impl Serialize) -> Digest {
    let mut hasher = blake3::Hasher::new_derive_key(domain);
    // The buffer is flushed as it is dropped.
    ciborium::into_writer(value, BufWriter::with_capacity(BUFFER_BYTES, &mut hasher))
        .expect("hashing cannot fail");
    hasher.finalize().into()
}

pub(crate) fn hash_bytes(domain: &str, bytes: &[u8]) -> Digest {
    blake3::Hasher::new_derive_key(domain).update(bytes).finalize().into()
}

/// Where `bytes` first differ from the encoding of `value`, found without a second copy.
pub(crate) fn first_difference(value: &impl Serialize, bytes: &[u8]) -> Option<usize> {
    let mut expected = Expected(bytes);
    let same = ciborium::into_writer(value, &mut expected).is_ok() && expected.0.is_empty();
    (!same).then(|| bytes.len() - expected.0.len())
}

/// Accepts only the bytes that it holds.
struct Expected<'a>(&'a [u8]);

impl Write for Expected<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.strip_prefix(bytes).ok_or(io::ErrorKind::InvalidData)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Canonical order puts shorter keys first, which a `BTreeMap` does not.
pub(crate) fn text_map<S: Serializer>(
    map: &BTreeMap<String, impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by_key(|(key, _)| key.len());
    serializer.collect_map(entries)
}
