//! What a document may hold. [`crate::Kind::max_bytes`] caps its size.

use crate::{DocumentError, FieldError};

/// The most mutants or points in a map, which is also the most entries in any array or map.
pub const MAX_MUTANTS: usize = 4_000_000;

pub const MAX_SHARDS: u32 = 10_000;

/// The largest manifest document that travels inside partials.
pub(crate) const MAX_EMBEDDED_BYTES: usize = 2 << 20;

const MAX_DEPTH: usize = 16;

/// Bounds memory: a value takes one byte in a document, and dozens once decoded.
const MAX_VALUES: usize = 100_000_000;

const UNSIGNED: u8 = 0;
const BYTES: u8 = 2;
const TEXT: u8 = 3;
const ARRAY: u8 = 4;
const MAP: u8 = 5;
const SIMPLE: u8 = 7;

/// `field` holds `count` mutants or points, which `what` names.
pub(crate) fn check_count(field: &'static str, count: usize, what: &str) -> Result<(), FieldError> {
    if count <= MAX_MUTANTS {
        return Ok(());
    }
    Err(FieldError::new(field, format!("holds more than the limit of {MAX_MUTANTS} {what}")))
}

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
        let start = offset;
        let not_canonical = || DocumentError::NotCanonical { offset: start };
        let (major, argument, length) = head(bytes, offset).ok_or_else(not_canonical)?;
        offset += length;
        let (entries, width) = match major {
            ARRAY => (argument, 1),
            MAP => (argument, 2),
            BYTES | TEXT => {
                offset = offset.saturating_add(argument);
                continue;
            }
            UNSIGNED | SIMPLE => continue,
            _ => return Err(not_canonical()),
        };
        if entries > MAX_MUTANTS {
            return over("entries in an array or map", MAX_MUTANTS);
        }
        if enclosing.len() == MAX_DEPTH {
            return over("levels of nesting", MAX_DEPTH);
        }
        enclosing.push(left);
        left = entries * width;
        values += left;
        if values > MAX_VALUES {
            return over("values", MAX_VALUES);
        }
    }
}

/// A value's major type, its argument, and the length of both. `ciborium-ll` is too slow here.
fn head(bytes: &[u8], offset: usize) -> Option<(u8, usize, usize)> {
    let (&initial, rest) = bytes.get(offset..)?.split_first()?;
    let (argument, width) = match initial & 31 {
        small @ 0..24 => (usize::from(small), 0),
        size @ 24..28 => {
            let digits = rest.get(..1 << (size - 24))?;
            (digits.iter().fold(0, |number, &digit| number << 8 | usize::from(digit)), digits.len())
        }
        _ => return None,
    };
    Some((initial >> 5, argument, 1 + width))
}
