//! The envelope of every document: `["mutare", kind, format, requires, content, digest]`.

use std::collections::BTreeSet;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{
    Digest, DocumentError, FORMAT, Feature, FieldError, Kind, canonical, limits, printable_inline,
};

/// An array of six, and the text `mutare`.
const MAGIC: &[u8] = b"\x86\x66mutare";

/// A byte string of 32.
const SEAL_BYTES: usize = 34;

pub trait Document: Serialize + DeserializeOwned + Sync {
    const KIND: Kind;

    /// Whether the fields agree with each other. [`Document::decode`] demands it.
    fn validate(&self) -> Result<(), FieldError>;

    /// The features that the document uses, in any order.
    fn requires(&self) -> Vec<Feature> {
        Vec::new()
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = Header::write(Self::KIND, &self.requires());
        canonical::append(self, &mut bytes);
        seal(bytes)
    }

    /// Accepts only the very bytes that [`Document::encode`] gives for a valid document.
    fn decode(bytes: &[u8]) -> Result<Self, DocumentError> {
        let Header { kind, length } = Header::read(bytes)?;
        if kind != Self::KIND {
            return Err(DocumentError::WrongKind { expected: Self::KIND, found: kind });
        }
        kind.check_size(bytes.len() as u64)?;
        let (sealed, shape) = both(bytes, || unseal(bytes), || limits::check_shape(bytes));
        let content = sealed?.get(length..).ok_or(DocumentError::CutShort)?;
        shape?;
        // Unlike ciborium, minicbor reads in place. What it accepts must still encode the same.
        let document: Self = minicbor_serde::from_slice(content).map_err(|error| {
            let why = crate::Mutant::cut_short(&error.to_string());
            DocumentError::Malformed(printable_inline(why.trim_start_matches("decode error: ")))
        })?;
        let (difference, validity) =
            both(bytes, || canonical::first_difference(&document, content), || document.validate());
        if let Some(offset) = difference {
            return Err(DocumentError::NotCanonical { offset: length + offset });
        }
        let named = bytes.starts_with(&Header::write(kind, &document.requires()));
        FieldError::unless(named, "requires", "does not name exactly the features in use")?;
        validity?;
        Ok(document)
    }
}

/// Two checks of one document, side by side if that is large enough to pay for a thread.
fn both<A, B: Send>(
    bytes: &[u8],
    one: impl FnOnce() -> A,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    const LARGE: usize = 4 << 20;
    if bytes.len() < LARGE {
        return (one(), other());
    }
    std::thread::scope(|scope| {
        let other = scope.spawn(other);
        (one(), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

impl Kind {
    /// The most that [`Kind::of`] reads.
    pub const HEADER_BYTES: usize = 4096;

    /// What a document says that it is. Its first [`Kind::HEADER_BYTES`] are enough.
    pub fn of(document: &[u8]) -> Result<Self, DocumentError> {
        Header::read(document).map(|header| header.kind)
    }

    pub fn check_size(self, bytes: u64) -> Result<(), DocumentError> {
        if bytes > self.max_bytes() { Err(DocumentError::TooLarge(self)) } else { Ok(()) }
    }
}

/// Everything before the content.
pub(crate) struct Header {
    pub(crate) kind: Kind,
    pub(crate) length: usize,
}

impl Header {
    pub(crate) fn write(kind: Kind, requires: &[Feature]) -> Vec<u8> {
        let names: BTreeSet<&str> = requires.iter().map(Into::into).collect();
        let mut bytes = MAGIC.to_vec();
        canonical::append(&kind.to_string(), &mut bytes);
        canonical::append(&FORMAT, &mut bytes);
        canonical::append(&names, &mut bytes);
        bytes
    }

    /// Comes before the digest's check, so that a newer document is not called damaged.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, DocumentError> {
        if MAGIC.starts_with(bytes) {
            return Err(DocumentError::CutShort);
        }
        let start = &bytes[..bytes.len().min(Kind::HEADER_BYTES)];
        let mut rest = start.strip_prefix(MAGIC).ok_or(DocumentError::Foreign)?;
        let name: String = next(&mut rest)?;
        let format: u64 = next(&mut rest)?;
        if format != u64::from(FORMAT) {
            return Err(DocumentError::UnknownFormat(format));
        }
        let feature = |name: String| name.parse().map_err(|_| DocumentError::UnknownFeature(name));
        let requires: Vec<_> =
            next::<Vec<String>>(&mut rest)?.into_iter().map(feature).collect::<Result<_, _>>()?;
        let kind = name.parse().map_err(|_| DocumentError::UnknownKind(name))?;
        let canonical = Self::write(kind, &requires);
        match canonical.iter().zip(bytes).position(|(ours, theirs)| ours != theirs) {
            Some(offset) => Err(DocumentError::NotCanonical { offset }),
            None => Ok(Self { kind, length: canonical.len() }),
        }
    }
}

fn next<T: DeserializeOwned>(rest: &mut &[u8]) -> Result<T, DocumentError> {
    ciborium::from_reader(rest).map_err(|error| match error {
        ciborium::de::Error::Io(_) => DocumentError::CutShort,
        _ => DocumentError::Foreign,
    })
}

fn digest(sealed: &[u8]) -> Digest {
    canonical::hash_bytes("mutare 1 document", sealed)
}

pub(crate) fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    canonical::append(&digest(&bytes), &mut bytes);
    bytes
}

/// Whether a document of any kind is whole. Far cheaper than decoding it.
pub fn check_digest(bytes: &[u8]) -> Result<(), DocumentError> {
    unseal(bytes).map(drop)
}

fn unseal(bytes: &[u8]) -> Result<&[u8], DocumentError> {
    let (sealed, seal) = bytes.split_last_chunk::<SEAL_BYTES>().ok_or(DocumentError::CutShort)?;
    match canonical::first_difference(&digest(sealed), seal) {
        None => Ok(sealed),
        Some(_) => Err(DocumentError::BadDigest),
    }
}
