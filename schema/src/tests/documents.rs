//! Documents with a correct digest and something else wrong.

use crate::document::seal;
use crate::{Document, DocumentError, Kind, Manifest, Notes, Plan, check_digest, samples};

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
fn the_first_byte_that_is_not_canonical_is_named() {
    let bytes = samples::manifest(2).encode();
    let offset_of = |text: &[u8]| bytes.windows(text.len()).position(|it| it == text).unwrap();
    for (from, to, within) in [
        (&b"manifest\x01"[..], &b"manifest\x18\x01"[..], 8),
        (b"\x64line\x02", b"\x64line\x18\x02", 5),
        (b"\x64rust", b"\xc0\x64rust", 0),
    ] {
        let offset = offset_of(from) + within;
        assert_eq!(edited(from, to), DocumentError::NotCanonical { offset });
    }
}

#[test]
fn a_digest_is_checked_without_decoding() {
    let mut bytes = seal(b"any content".to_vec());
    assert_eq!(check_digest(&bytes), Ok(()));
    assert_eq!(check_digest(&bytes[..33]), Err(DocumentError::CutShort));
    bytes[0] ^= 1;
    assert_eq!(check_digest(&bytes), Err(DocumentError::BadDigest));
}

#[test]
fn a_document_of_several_mebibytes_gets_every_check() {
    let notes = Notes { host: "h".repeat(5 << 20), ..samples::notes(&samples::manifest(1)) };
    let mut bytes = notes.encode();
    assert_eq!(Notes::decode(&bytes), Ok(notes));
    bytes[1 << 20] = b'x';
    assert_eq!(Notes::decode(&bytes), Err(DocumentError::BadDigest));
}

#[test]
fn a_files_name_promises_a_kind() {
    assert_eq!(Kind::of_file_name("job.1f0c.partial.cbor"), Some(Kind::Partial));
    for name in ["partial.cbor", "1f0c.partial", "1f0c.other.cbor"] {
        assert_eq!(Kind::of_file_name(name), None, "{name}");
    }
}

#[test]
fn what_is_no_document_is_called_so() {
    assert_eq!(Notes::decode(b""), Err(DocumentError::CutShort));
    assert_eq!(Notes::decode(b"\x86\x66mut"), Err(DocumentError::CutShort));
    assert_eq!(Notes::decode(b"<html>"), Err(DocumentError::Foreign));
    assert_eq!(Notes::decode(b"\x86\x66mutare\x65no"), Err(DocumentError::CutShort));
    assert_eq!(Notes::decode(b"\x86\x66mutare\x01"), Err(DocumentError::Foreign));
}

#[test]
fn identities_taken_from_the_bytes_are_those_of_the_manifest() {
    let with_points = samples::manifest_with_points(3);
    for manifest in [0, 1, 24, 300].map(samples::manifest).into_iter().chain([with_points]) {
        let decoded = Manifest::decode_with_identities(&manifest.encode()).unwrap();
        assert_eq!(decoded, (manifest.clone(), manifest.identities()));
    }
}
