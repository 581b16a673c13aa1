//! Why a document is refused.

use crate::{FORMAT, Kind};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DocumentError {
    #[error("not a mutare document")]
    Foreign,
    #[error("empty or cut short")]
    CutShort,
    #[error("larger than the limit of {} MiB for a {} document", .0.max_bytes() >> 20, .0)]
    TooLarge(Kind),
    #[error("holds more than the limit of {limit} {what}")]
    OverLimit { what: &'static str, limit: usize },
    #[error("has format version {0}, and this mutare reads only version {FORMAT}")]
    UnknownFormat(u64),
    #[error("requires the feature {0:?}, which this mutare does not have")]
    UnknownFeature(String),
    #[error("has the unknown kind {0:?}")]
    UnknownKind(String),
    #[error("is a {found} document, not a {expected} document")]
    WrongKind { expected: Kind, found: Kind },
    #[error("damaged or cut short: the digest does not match the content")]
    BadDigest,
    #[error("not canonical CBOR at byte {offset}")]
    NotCanonical { offset: usize },
    #[error("malformed content: {0}")]
    Malformed(String),
    #[error(transparent)]
    Field(#[from] FieldError),
}

/// A field that contradicts the rest of its document, or its manifest.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("field `{field}` {problem}")]
pub struct FieldError {
    pub(crate) field: &'static str,
    pub(crate) problem: String,
}

impl FieldError {
    pub fn new(field: &'static str, problem: impl Into<String>) -> Self {
        Self { field, problem: problem.into() }
    }

    pub(crate) fn unless(
        holds: bool,
        field: &'static str,
        problem: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::new(field, problem)) }
    }
}
