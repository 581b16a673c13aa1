mod blobs;
mod bucket;
mod credentials;
mod folder;
mod inputs;
mod receipts;
mod server;

use std::path::{Path, PathBuf};

use mutare_schema::{Manifest, Partial, samples};
use mutare_store::Store;

fn open(folder: &Path) -> Store {
    Store::open(folder.to_str().unwrap()).unwrap()
}

fn partial(manifest: &Manifest, shard: &str) -> Partial {
    samples::partial(manifest, shard.parse().unwrap())
}

/// Writes one document of each kind, and a claim.
fn fill(store: &Store, manifest: &Manifest) {
    let plan = samples::plan(manifest, 1);
    store.put_run(manifest, &plan).unwrap();
    store.put_partial(&partial(manifest, "1/2")).unwrap();
    store.put_notes(&samples::notes(manifest)).unwrap();
    assert!(store.claim(plan.run, plan.id(), "1/2".parse().unwrap(), "us").unwrap());
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}
