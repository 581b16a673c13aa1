//! Format 1, byte for byte. The files in `golden/` must never change: users keep such documents.

use std::fmt::Debug;

use crate::{Document, Partial, Shard, inspect, samples};

fn check<D: Document + PartialEq + Debug>(document: D, golden: &[u8]) {
    assert_eq!(D::decode(golden).unwrap(), document);
    assert_eq!(document.encode(), golden);
    assert_eq!(skip_canonical(golden), Some(&[][..]), "{} is not canonical", D::KIND);
    let json: serde_json::Value = serde_json::from_str(&inspect(golden).unwrap()).unwrap();
    assert_eq!(json["kind"], D::KIND.to_string());
}

#[test]
fn every_kind_has_its_golden_bytes() {
    let manifest = samples::manifest(10);
    let partial = samples::partial(&manifest, Shard::new(2, 3).unwrap());
    let partial = Partial { manifest: Some(manifest.encode()), ..partial };
    check(partial, include_bytes!("golden/1.partial"));
    check(samples::plan(&manifest, 4), include_bytes!("golden/1.plan"));
    check(samples::notes(&manifest), include_bytes!("golden/1.notes"));
    check(samples::evidence(&manifest), include_bytes!("golden/1.evidence"));
    check(samples::report(&manifest), include_bytes!("golden/1.report"));
    check(manifest, include_bytes!("golden/1.manifest"));
}

#[test]
fn inspecting_a_partial_shows_its_manifest_and_hex_identities() {
    let json = inspect(include_bytes!("golden/1.partial")).unwrap();
    let content = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["content"];
    assert_eq!(content["manifest"]["artifact"]["language"], "rust");
    assert_eq!(content["identities"]["run"], samples::manifest(10).identities().run.to_string());
}

#[test]
fn the_checker_refuses_what_is_not_canonical() {
    let long_integer = b"\x18\x01";
    let longer_key_first = b"\xa2\x62aa\x00\x61b\x00";
    let repeated_key = b"\xa2\x61a\x00\x61a\x00";
    for bytes in [&long_integer[..], longer_key_first, repeated_key, b"\x9f\xff", b"\xf9\x00\x00"] {
        assert_eq!(skip_canonical(bytes), None, "{bytes:x?}");
    }
}

/// What follows one item, if it obeys RFC 8949 section 4.2.1. Shares no code with the encoder.
pub(super) fn skip_canonical(bytes: &[u8]) -> Option<&[u8]> {
    let (&initial, rest) = bytes.split_first()?;
    let (major, small) = (initial >> 5, initial & 31);
    let (width, least) = match small {
        0..24 => (0, 0),
        24 => (1, 24),
        25 => (2, 1 << 8),
        26 => (4, 1 << 16),
        27 => (8, 1 << 32),
        _ => return None,
    };
    let (digits, mut rest) = rest.split_at_checked(width)?;
    let long = digits.iter().fold(0, |number, &digit| number << 8 | usize::from(digit));
    let argument = if width == 0 { usize::from(small) } else { long };
    match major {
        _ if argument < least => return None,
        0 => {}
        2 | 3 => rest = rest.get(argument..)?,
        4 => rest = (0..argument).try_fold(rest, |rest, _| skip_canonical(rest))?,
        5 => {
            let mut previous: &[u8] = &[];
            for _ in 0..argument {
                let value = skip_canonical(rest)?;
                let key = &rest[..rest.len() - value.len()];
                (previous, rest) =
                    (Some(key).filter(|&key| key > previous)?, skip_canonical(value)?);
            }
        }
        7 if matches!(small, 20..=22) => {}
        _ => return None,
    }
    Some(rest)
}
