//! Documents with a correct digest and something else wrong.

use crate::document::{Header, seal};
use crate::{Document, DocumentError, Kind, MAX_MUTANTS, Manifest, Notes, Plan, samples};

fn with_content(content: &[u8]) -> Result<Notes, DocumentError> {
    Notes::decode(&seal([&Header::write(Kind::Notes, &[]), content].concat()))
}

/// The error for the sample manifest with the first `from` replaced, and sealed anew.
fn edited(from: &[u8], to: &[u8]) -> DocumentError {
    let mut bytes = samples::manifest(2).encode();
    bytes.truncate(bytes.len() - 34);
    let start = bytes.windows(from.len()).position(|window| window == from).unwrap();
    bytes.splice(start..start + from.len(), to.iter().copied());
    Manifest::decode(&seal(bytes)).unwrap_err()
}

#[test]
fn an_unknown_version_feature_or_kind_is_refused_by_name() {
    assert_eq!(edited(b"manifest\x01", b"manifest\x02"), DocumentError::UnknownFormat(2));
    let feature = edited(b"manifest\x01\x80", b"manifest\x01\x81\x66points");
    assert_eq!(feature, DocumentError::UnknownFeature("points".into()));
    assert_eq!(edited(b"manifest", b"manifold"), DocumentError::UnknownKind("manifold".into()));
}

#[test]
fn one_kind_is_not_read_as_another() {
    let error = Plan::decode(&samples::manifest(1).encode()).unwrap_err();
    assert_eq!(error.to_string(), "is a manifest document, not a plan document");
}

#[test]
fn another_encoding_of_the_same_content_is_refused() {
    let last = b"\x66x86_64\x68compiler\x661.95.0";
    for (from, to) in [
        (&b"manifest\x01"[..], &b"manifest\x18\x01"[..]),
        (b"\x64line\x02", b"\x64line\x18\x02"),
        (b"\x64rust", b"\x7f\x64rust\xff"),
        (b"\x64rust", b"\xc0\x64rust"),
        (b"\xa1\x67mutants", b"\xa2\x61x\x00\x67mutants"),
        (b"\x69numerator\x01\x6bdenominator\x02", b"\x69numerator\x02\x6bdenominator\x04"),
        (
            b"\x66target\x66x86_64\x68compiler\x661.95.0",
            b"\x68compiler\x661.95.0\x66target\x66x86_64",
        ),
        (last, &[&last[..], b"\x00"].concat()),
    ] {
        let error = edited(from, to);
        assert!(matches!(error, DocumentError::NotCanonical { .. }), "{to:x?}: {error}");
    }
}

#[test]
fn a_path_is_checked_when_it_is_decoded() {
    let error = edited(b"src/lib.rs", b"/etc/ab.rs").to_string();
    assert_eq!(error, r#"malformed content: the path "/etc/ab.rs" is absolute"#);
}

#[test]
fn deep_nesting_and_huge_counts_are_refused_before_decoding() {
    let error = with_content(&[0x81; 100_000]).unwrap_err();
    assert_eq!(error.to_string(), "holds more than the limit of 16 levels of nesting");
    let error = with_content(b"\x9b\xff\xff\xff\xff\xff\xff\xff\xff").unwrap_err();
    assert!(matches!(error, DocumentError::OverLimit { limit: MAX_MUTANTS, .. }), "{error}");
    let error = with_content(b"\x7b\xff\xff\xff\xff\xff\xff\xff\xff").unwrap_err();
    assert!(matches!(error, DocumentError::NotCanonical { .. }), "{error}");
}

#[test]
fn an_oversized_document_is_refused_before_it_is_hashed() {
    let (header, mut bytes) = (Header::write(Kind::Notes, &[]), vec![0; (256 << 20) + 1]);
    bytes[..header.len()].copy_from_slice(&header);
    assert_eq!(Notes::decode(&bytes), Err(DocumentError::TooLarge(Kind::Notes)));
}

#[test]
fn what_is_no_document_is_called_so() {
    assert_eq!(Notes::decode(b""), Err(DocumentError::CutShort));
    assert_eq!(Notes::decode(b"<html>"), Err(DocumentError::Foreign));
}

#[test]
fn identities_taken_from_the_bytes_are_those_of_the_manifest() {
    let with_points = samples::manifest_with_points(3);
    for manifest in [0, 1, 24, 300].map(samples::manifest).into_iter().chain([with_points]) {
        let decoded = Manifest::decode_with_identities(&manifest.encode()).unwrap();
        assert_eq!(decoded, (manifest.clone(), manifest.identities()));
    }
}
