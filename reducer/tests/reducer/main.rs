mod comparing;
mod exports;
mod gaps;
mod merging;
mod points;
mod properties;
mod views;

use mutare_reducer::{Options, Reducer, Reduction, Rejection};
use mutare_schema::{Document, Manifest, Ordinal, Partial, Shard, Split, Verdict, samples};

/// Reduces documents named `a`, `b`, `c` and so on.
fn reduce_with(options: Options, documents: &[Vec<u8>]) -> Result<Reduction, Rejection> {
    let mut reducer = Reducer::new(options);
    for (name, bytes) in ('a'..).zip(documents) {
        reducer.add(&name.to_string(), bytes);
    }
    reducer.finish()
}

fn reduce(documents: &[Vec<u8>]) -> Result<Reduction, Rejection> {
    reduce_with(Options::default(), documents)
}

/// A whole shard of a matrix.
fn shard(manifest: &Manifest, shard: &str) -> Vec<u8> {
    samples::partial(manifest, shard.parse().unwrap()).encode()
}

fn partial(
    manifest: &Manifest,
    split: Split,
    shard: Shard,
    verdicts: &[(u32, Verdict)],
) -> Partial {
    let verdicts = verdicts.iter().map(|&(attempt, verdict)| (Ordinal(attempt), verdict)).collect();
    Partial::new(manifest.identities(), shard, split, verdicts, &manifest.encode())
}

/// Some verdicts of an unsharded run.
fn some(manifest: &Manifest, verdicts: &[(u32, Verdict)]) -> Vec<u8> {
    partial(manifest, Split::Matrix, Shard::WHOLE, verdicts).encode()
}
