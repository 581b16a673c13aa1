//! The time of mutare-reduce on large generated stores.

use anyhow::Result;
use camino::Utf8Path;
use mutare_schema::{Document, Partial, Shard, Split, samples};
use mutare_store::Store;

use super::Check;
use crate::mutare::Mutare;
use crate::peak;
use crate::table::{Table, seconds};
use crate::temporary::Temporary;

/// Attempts and partials.
const SIZES: [(usize, u32); 2] = [(100_000, 100), (1_000_000, 1_000)];

pub(crate) fn run(mutare: &Mutare) -> Result<Check> {
    let table = Table::start(["Attempts", "Partials", "Seconds", "µs an attempt", "Peak MiB"]);
    for (attempts, partials) in SIZES {
        eprintln!("generating {attempts} attempts");
        let folder = &*Temporary::new()?;
        generate(&folder.join("store"), attempts, partials)?;
        // mutare-reduce succeeds only with a complete report.
        let usage = peak::measure(folder, &[mutare.reducer().as_str(), "store", "--out", "out"])?;
        let each = format!("{:.2}", usage.elapsed.as_secs_f64() * 1e6 / attempts as f64);
        table.row([
            &attempts,
            &partials,
            &seconds(usage.elapsed),
            &each,
            &(usage.peak_bytes >> 20),
        ]);
    }
    Ok(Check::Passed)
}

fn generate(store: &Utf8Path, attempts: usize, partials: u32) -> Result<()> {
    let mut manifest = samples::manifest(attempts);
    manifest.policy.min_score = None;
    let (identities, document) = (manifest.identities(), manifest.encode());
    let store = Store::open(store.as_str())?;
    store.put_manifest(&manifest)?;
    for shard in Shard::all(partials) {
        let verdicts =
            shard.matrix_attempts(attempts).map(|it| (it, samples::verdict(it))).collect();
        store.put_partial(&Partial::new(identities, shard, Split::Matrix, verdicts, &document))?;
    }
    Ok(())
}
