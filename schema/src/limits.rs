//! What a document may hold. [`crate::Kind::max_bytes`] caps its size.

use ciborium_ll::{Decoder, Header};

use crate::DocumentError;

/// The most mutants in a map, which is also the most entries in any array or map.
pub const MAX_MUTANTS: usize = 4_000_000;

pub const MAX_SHARDS: u32 = 10_000;

/// The largest manifest document that travels inside partials.
pub const MAX_EMBEDDED_BYTES: usize = 2 << 20;

const MAX_DEPTH: usize = 16;

/// Bounds memory: a value takes one byte in a document, and dozens once decoded.
const MAX_VALUES: usize = 100_000_000;

/// Checks nesting and counts before anything is allocated for the values in `bytes`.
pub(crate) fn check_shape(bytes: &[u8]) -> Result<(), DocumentError> {
    let over = |what, limit| Err(DocumentError::OverLimit { what, limit });
    let mut enclosing = Vec::new();
    let (mut offset, mut left, mut values) = (0, 1, 1);
    loop {
        while left == 0 {
            let Some(outer) = enclosing.pop() else { return Ok(()) };
            left = outer;
        }
        left -= 1;
        let mut decoder = Decoder::from(bytes.get(offset..).unwrap_or_default());
        let not_canonical = || DocumentError::NotCanonical { offset };
        let (entries, width) = match decoder.pull().map_err(|_| not_canonical())? {
            Header::Array(Some(entries)) => (entries, 1),
            Header::Map(Some(entries)) => (entries, 2),
            Header::Bytes(Some(length)) | Header::Text(Some(length)) => {
                offset = (offset + decoder.offset()).saturating_add(length);
                continue;
            }
            Header::Positive(_) | Header::Simple(_) => {
                offset += decoder.offset();
                continue;
            }
            _ => return Err(not_canonical()),
        };
        if entries > MAX_MUTANTS {
            return over("entries in an array or map", MAX_MUTANTS);
        }
        if enclosing.len() == MAX_DEPTH {
            return over("levels of nesting", MAX_DEPTH);
        }
        offset += decoder.offset();
        enclosing.push(left);
        left = entries * width;
        values += left;
        if values > MAX_VALUES {
            return over("values", MAX_VALUES);
        }
    }
}
