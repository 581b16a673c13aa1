use mutare_reducer::{Options, Reducer, Rejection, write_json};
use mutare_schema::samples::{self, manifest};
use mutare_schema::{Document, Manifest, Ordinal, Report, Shard, Split, Verdict};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{partial, reduce, shard, some};

const MUTANTS: usize = 12;

/// The whole run in `count` shards, each published in partials of up to `batch` verdicts.
fn split(manifest: &Manifest, count: u32, batch: usize) -> Vec<Vec<u8>> {
    let mut documents = Vec::new();
    for shard in Shard::all(count) {
        let verdicts: Vec<_> =
            shard.matrix_attempts(MUTANTS).map(|it| (it.0, samples::verdict(it))).collect();
        let publish = |verdicts| partial(manifest, Split::Matrix, shard, verdicts).encode();
        documents.extend(verdicts.chunks(batch).map(publish));
    }
    documents
}

/// Several whole splits, some of them twice, with gaps that they fill, in any order.
fn evidence() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let splits = vec((1..20u32, 1..MUTANTS, 1..3usize), 1..3);
    let documents = (splits, vec(0..MUTANTS as u32, 0..3)).prop_map(|(splits, gaps)| {
        let manifest = manifest(MUTANTS);
        let copies = |(count, batch, copies)| vec![split(&manifest, count, batch); copies].concat();
        let gap = |attempt| some(&manifest, &[(attempt, Verdict::Unmeasured)]);
        splits.into_iter().flat_map(copies).chain(gaps.into_iter().map(gap)).collect::<Vec<_>>()
    });
    documents.prop_shuffle()
}

fn written(report: &Report) -> (Vec<u8>, Vec<u8>) {
    let mut json = Vec::new();
    write_json(report, &mut json).unwrap();
    (report.encode(), json)
}

proptest! {
    #![proptest_config(Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_order_split_and_duplication_gives_the_same_bytes(documents in evidence()) {
        let report = reduce(&documents).unwrap().report;
        prop_assert_eq!(written(&report), written(&samples::report(&manifest(MUTANTS))));
    }

    #[test]
    fn gaps_duplicates_and_rejections_do_not_depend_on_order(
        mut documents in evidence(),
        kept in 1..12usize,
        strays in vec(0..4usize, 0..3),
    ) {
        let all_killed: Vec<_> = (0..MUTANTS as u32).map(|attempt| (attempt, Verdict::Killed)).collect();
        let stray = [some(&manifest(MUTANTS), &all_killed), shard(&manifest(1), "1/1"), vec![], vec![1]];
        documents.truncate(kept);
        documents.extend(strays.iter().map(|&which| stray[which].clone()));
        let mut backwards = Reducer::new(Options::default());
        for (name, bytes) in ('a'..).zip(&documents).collect::<Vec<_>>().into_iter().rev() {
            backwards.add(&name.to_string(), bytes);
        }
        prop_assert_eq!(backwards.finish(), reduce(&documents));
    }

    #[test]
    fn losing_any_partial_of_a_split_is_noticed(count in 1..20u32, batch in 1..MUTANTS, lost: prop::sample::Index) {
        let manifest = manifest(MUTANTS);
        let mut documents = split(&manifest, count, batch);
        documents.remove(lost.index(documents.len()));
        documents.push(manifest.encode());
        let reduction = reduce(&documents).unwrap();
        prop_assert!(!reduction.report.complete && reduction.gaps.is_some());
    }
}

#[test]
fn no_flipped_bit_truncation_or_extension_of_a_partial_is_accepted() {
    let whole = some(&manifest(1), &[(0, samples::verdict(Ordinal(0)))]);
    let rejected = |bytes| matches!(reduce(&[bytes]), Err(Rejection::Faults(_)));
    assert!(reduce(std::slice::from_ref(&whole)).is_ok());
    for bit in 0..whole.len() * 8 {
        let mut flipped = whole.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(rejected(flipped), "bit {bit}");
    }
    for length in 0..whole.len() {
        assert!(rejected(whole[..length].to_vec()), "length {length}");
    }
    assert!(rejected([&whole[..], b"\n"].concat()));
}
