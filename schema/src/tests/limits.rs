//! Each limit that `docs/formats.md` states, from both sides.

use crate::document::{Header, seal};
use crate::limits::{check_count, check_shape};
use crate::samples::{self, manifest};
use crate::{Document, DocumentError, Kind, Notes, Partial, Place, Routine, Shard, Split};

const ARRAY: u8 = 0x9a;
const MAP: u8 = 0xba;

/// The limit that nested arrays and maps are over, by the entries that each announces.
fn limit_passed(heads: &[(u8, u32)]) -> Option<String> {
    let head = |&(initial, entries): &(u8, u32)| [initial].into_iter().chain(entries.to_be_bytes());
    let error = check_shape(&Vec::from_iter(heads.iter().flat_map(head))).unwrap_err();
    matches!(error, DocumentError::OverLimit { .. }).then(|| error.to_string())
}

#[test]
fn entries_nesting_and_values_are_counted_before_anything_is_decoded() {
    let over = |what| Some(format!("holds more than the limit of {what}"));
    assert_eq!(limit_passed(&[(ARRAY, 4_000_000)]), None);
    assert_eq!(limit_passed(&[(MAP, 4_000_001)]), over("4000000 entries in an array or map"));
    assert_eq!(limit_passed(&[(ARRAY, 1); 16]), None);
    assert_eq!(limit_passed(&[(ARRAY, 1); 17]), over("16 levels of nesting"));
    let values = |last| limit_passed(&[&[(MAP, 4_000_000); 12][..], &[(ARRAY, last)]].concat());
    assert_eq!(values(3_999_999), None);
    assert_eq!(values(4_000_000), over("100000000 values"));
}

#[test]
fn the_shape_is_read_past_every_kind_of_value() {
    let deep = [0x81; 17];
    for value in [&b"\x17"[..], b"\x18\x81", b"\x19\x81\x81", b"\x42\x81\x81", b"\x61a", b"\xf6"] {
        let shape = |rest: &[u8]| check_shape(&[b"\x82", value, rest].concat());
        assert_eq!(shape(b"\x00"), Ok(()), "{value:x?}");
        assert_eq!(shape(b""), Err(DocumentError::NotCanonical { offset: 1 + value.len() }));
        assert!(matches!(shape(&deep), Err(DocumentError::OverLimit { .. })), "{value:x?}");
    }
    let (negative, tagged, reserved) = (0x20, 0xc0, 0x1c);
    for initial in [negative, tagged, reserved] {
        let bytes = [&[initial][..], &[0; 16]].concat();
        assert_eq!(check_shape(&bytes), Err(DocumentError::NotCanonical { offset: 0 }));
    }
}

#[test]
fn a_length_that_no_memory_holds_is_refused() {
    let decode = |content: &[u8]| {
        Notes::decode(&seal([&Header::write(Kind::Notes, &[]), content].concat())).unwrap_err()
    };
    let error = decode(b"\x9b\xff\xff\xff\xff\xff\xff\xff\xff");
    assert!(matches!(error, DocumentError::OverLimit { .. }), "{error}");
    let error = decode(b"\x7b\xff\xff\xff\xff\xff\xff\xff\xff");
    assert!(matches!(error, DocumentError::NotCanonical { .. }), "{error}");
}

#[test]
fn each_kind_has_a_largest_size() {
    for (kind, mebibytes) in [(Kind::Report, 1024), (Kind::Plan, 256)] {
        assert_eq!(kind.check_size(mebibytes << 20), Ok(()));
        assert_eq!(kind.check_size((mebibytes << 20) + 1), Err(DocumentError::TooLarge(kind)));
    }
}

#[test]
fn an_oversized_document_is_refused_before_it_is_hashed() {
    let (header, mut bytes) = (Header::write(Kind::Notes, &[]), vec![0; (256 << 20) + 1]);
    bytes[..header.len()].copy_from_slice(&header);
    assert_eq!(Notes::decode(&bytes), Err(DocumentError::TooLarge(Kind::Notes)));
}

#[test]
fn no_more_of_a_header_is_read_than_4096_bytes() {
    let of_length = |length: usize| {
        let name = length - b"\x86\x66mutare\x79..\x01\x80".len();
        let head = [&b"\x86\x66mutare\x79"[..], &(name as u16).to_be_bytes()].concat();
        Kind::of(&[&head[..], &vec![b'x'; name], b"\x01\x80"].concat()).unwrap_err()
    };
    assert!(matches!(of_length(4096), DocumentError::UnknownKind(_)));
    assert_eq!(of_length(4097), DocumentError::CutShort);
}

#[test]
fn only_the_partial_with_the_first_attempt_holds_the_manifest() {
    let holds = |manifest, shard: &str| {
        crate::samples::partial(&manifest, shard.parse().unwrap()).manifest.is_some()
    };
    assert_eq!(["1/3", "2/3", "3/3"].map(|it| holds(manifest(2), it)), [true, false, false]);
    assert_eq!(["1/2", "2/2"].map(|it| holds(manifest(0), it)), [true, false]);
}

#[test]
fn a_manifest_travels_inside_a_partial_up_to_two_mebibytes() {
    let around = |document: &[u8]| {
        Partial::new(manifest(0).identities(), Shard::WHOLE, Split::Matrix, [].into(), document)
    };
    let large = vec![0; (2 << 20) + 1];
    for (partial, travels) in [(around(&large[1..]), true), (around(&large), false)] {
        assert_eq!(partial.manifest.is_some(), travels);
        assert_eq!(Partial::decode(&partial.encode()), Ok(partial));
    }
    let error = Partial { manifest: Some(large), ..around(b"") }.validate().unwrap_err();
    assert_eq!(error.to_string(), "field `manifest` is too large to travel inside a partial");
}

#[test]
fn a_map_holds_four_million_mutants_and_as_many_points() {
    assert_eq!(check_count("map.points", 4_000_000, "points"), Ok(()));
    let mut crowded = manifest(1);
    let statements = vec![Place::from([1, 1, 0, 1]); 4_000_001];
    crowded.map.points =
        vec![Routine { statements, ..Routine::new(samples::path("a"), "f".into()) }];
    let error = crowded.validate().unwrap_err().to_string();
    assert_eq!(error, "field `map.points` holds more than the limit of 4000000 points");

    let mut mutant = crowded.map.mutants[0].clone();
    (mutant.item, mutant.operator, mutant.original, mutant.replacement) = Default::default();
    crowded.map.mutants = vec![mutant; 4_000_001];
    let error = crowded.validate().unwrap_err().to_string();
    assert_eq!(error, "field `map.mutants` holds more than the limit of 4000000 mutants");
}

#[test]
fn a_run_has_at_most_ten_thousand_shards() {
    assert!(Shard::new(10_000, 10_000).is_ok());
    assert!(Shard::new(1, 10_001).is_err());
}
